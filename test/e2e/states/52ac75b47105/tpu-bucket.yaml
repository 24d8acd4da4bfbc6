project: demo-project
buckets:
  - name: demo-data
    location: us-central1
  - name: zebra
    location: us-central1
