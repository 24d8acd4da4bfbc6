project: demo-project
state: old.tfstate
buckets:
  - name: demo-data
    location: us-central1
