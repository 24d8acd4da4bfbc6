project: demo-project
state: gs://demo-state/dev
buckets:
  - name: dev-data
    location: us-central1
