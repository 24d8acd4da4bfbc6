project: demo-project
buckets:
  - name: demo-data
    location: us-central1
    expire:
      tmp/: 7
