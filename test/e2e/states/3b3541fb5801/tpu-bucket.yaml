project: demo-project
buckets:
  - name: demo-data
    location: us-central1
    forceDestroy: true
    versioning: true
  - name: demo-unused
    location: us-central1
    folders: &a1
      - path: evals/
        roles:
          objectUser: intern@example.com
    versioning: true
  - name: demo-tree
    location: us-central1
    folders: *a1
    hierarchical: true
