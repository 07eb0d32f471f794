# Needs farrier on the PATH. A commit stops when the hook changes a file, so
# that you can read the change and add it.
repos:
  - repo: local
    hooks:
      - id: farrier
        name: farrier patch
        language: system
        entry: farrier patch -w
        files: \.(ya?ml|json)$
        pass_filenames: false
