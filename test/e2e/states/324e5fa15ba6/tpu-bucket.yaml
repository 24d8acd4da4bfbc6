project: demo-project
state: tpu-bucket.tfstate
buckets:
  - name: demo-data
    location: us-central1
