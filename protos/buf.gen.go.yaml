# Run by `make protos`, in clients/go.
version: v2
managed:
  enabled: true
  override:
    - file_option: go_package
      path: sparring/v1
      value: sparring.invalid/client/gen/sparring/v1;sparringv1
  disable:
    - path: buf
    - path: google
plugins:
  - local: [go, tool, protoc-gen-go]
    out: gen
    opt: paths=source_relative
  - local: [go, tool, protoc-gen-go-grpc]
    out: gen
    opt: paths=source_relative
