project: demo-project
buckets:
  - name: demo-data
    location: us-central1
    settings:
      deletionPolicy: PREVENT
