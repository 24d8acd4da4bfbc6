project: demo-project
buckets:
  - name: theirs
    manage: grants
    roles:
      objectViewer:
        - Guest@example.com
        - tpu-vm
