project: demo-project
state: gs://demo-state/tpu
buckets:
  - name: demo-data
    location: us-central1
