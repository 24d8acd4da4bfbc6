project: demo-project
course:
  bucket: cs101
  location: us-central1
  roster: roster.csv
