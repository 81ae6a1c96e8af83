# Run by `make protos`, in clients/typescript.
version: v2
plugins:
  - local: [node, node_modules/@bufbuild/protoc-gen-es/bin/protoc-gen-es]
    out: src/gen
    opt: [target=ts, import_extension=js]
    strategy: all
