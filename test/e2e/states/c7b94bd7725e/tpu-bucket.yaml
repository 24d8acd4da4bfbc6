project: demo-project
state: gs://demo-state/tpu
buckets:
  - name: demo-prod-data
    location: us-central1
