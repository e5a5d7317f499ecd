packages:
  - packages/*
  - plugins/*
  - tools/*

# Tests of the lower packages use the testkit, which stands on them. No such cycle is among published dependencies.
ignoreWorkspaceCycles: true
ignoredBuiltDependencies:
  - esbuild
  - koffi
