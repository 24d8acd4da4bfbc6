project: demo-project
buckets:
  - name: demo-data
    manage: grants
    folders:
      - path: evals/
        roles: &a1
          objectUser: intern@example.com
      - path: runs/
        roles: *a1
