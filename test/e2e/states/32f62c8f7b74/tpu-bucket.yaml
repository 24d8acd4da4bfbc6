project: demo-project
buckets:
  - name: demo-data
    location: us-central1
    folders:
      - path: evals/
        roles:
          objectUser: intern@example.com
