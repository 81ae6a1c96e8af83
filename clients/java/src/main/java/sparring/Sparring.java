package sparring;

import io.grpc.ChannelCredentials;
import io.grpc.Grpc;
import io.grpc.InsecureChannelCredentials;
import io.grpc.ManagedChannel;
import io.grpc.Metadata;
import io.grpc.TlsChannelCredentials;
import io.grpc.stub.MetadataUtils;

/** Connects to Sparring. The stubs are in {@code sparring.v1}. */
public final class Sparring {
  // A large batch's report is past gRPC's default of 4 MB.
  private static final int MAX_RESPONSE_BYTES = 256 << 20;

  private Sparring() {}

  /**
   * Returns a channel that sends {@code key} with each call.
   *
   * @param url {@code grpc://host:port}, or {@code grpcs://host:port} for TLS
   */
  public static ManagedChannel connect(String url, String key) {
    if (!url.matches("grpcs?://.+")) {
      throw new IllegalArgumentException(
          "\"" + url + "\" is not an address like grpc://127.0.0.1:50051");
    }
    ChannelCredentials credentials =
        url.startsWith("grpcs") ? TlsChannelCredentials.create() : InsecureChannelCredentials.create();
    var headers = new Metadata();
    headers.put(Metadata.Key.of("authorization", Metadata.ASCII_STRING_MARSHALLER), "Bearer " + key);
    return Grpc.newChannelBuilder(url.split("://", 2)[1], credentials)
        .intercept(MetadataUtils.newAttachHeadersInterceptor(headers))
        .maxInboundMessageSize(MAX_RESPONSE_BYTES)
        .build();
  }
}
