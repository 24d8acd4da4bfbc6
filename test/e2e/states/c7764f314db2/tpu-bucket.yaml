project: demo-project
buckets:
  - name: demo-data
    location: us-central1
    forceDestroy: true
    admins: me@example.com
