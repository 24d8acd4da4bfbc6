project: demo-project
buckets:
  - name: demo-data
    location: europe-west4-a
