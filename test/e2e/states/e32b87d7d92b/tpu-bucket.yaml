project: demo-project
buckets:
  - name: demo-data
    location: us-central1
    admins:
      - me@example.com
      - old@example.com
