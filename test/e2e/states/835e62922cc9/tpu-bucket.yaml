project: demo-project
buckets:
  - name: demo-data
    location: us-central1
    iam: authoritative
    roles:
      legacyBucketOwner: me@example.com
      legacyBucketReader: me@example.com
