project: demo-project
buckets:
  - name: demo-data
    location: us-central1
    admins: intern@example.com
  - name: demo-old
    location: us-central1
    admins: intern@example.com
