packages:
  - packages/*
  - plugins/*
  - tools/*
