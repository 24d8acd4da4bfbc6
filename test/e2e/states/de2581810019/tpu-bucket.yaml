project: demo-project
buckets:
  - name: demo-prod-data
    location: us-central1
