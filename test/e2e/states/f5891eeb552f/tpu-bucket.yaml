project: demo-project
buckets:
  - name: dev-data
    location: us-central1
