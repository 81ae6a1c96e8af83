import type { Interceptor, Transport } from "@connectrpc/connect";
import { createGrpcTransport } from "@connectrpc/connect-node";

export {
  BadRequestSchema,
  ErrorInfoSchema,
  RequestInfoSchema,
  RetryInfoSchema,
} from "./gen/google/rpc/error_details_pb.js";

/** A gRPC transport that sends `key` with each call. `url` is `grpc://host:port`, or `grpcs://` for TLS. */
export function connect(url: string, key: string): Transport {
  if (!/^grpcs?:\/\//.test(url)) {
    throw new Error(`"${url}" is not an address like grpc://127.0.0.1:50051`);
  }
  const authorize: Interceptor = (next) => (request) => {
    request.header.set("authorization", `Bearer ${key}`);
    return next(request);
  };
  return createGrpcTransport({ baseUrl: url.replace(/^grpc/, "http"), interceptors: [authorize] });
}
