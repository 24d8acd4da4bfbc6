project: demo-project
buckets:
  - name: demo-data
    location: us-central1
    iam: additive
    roles:
      objectViewer:
        - kept@example.com
        - gone@example.com
