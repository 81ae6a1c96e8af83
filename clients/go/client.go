// Package client connects to Sparring. The stubs are in gen/sparring/v1.
package client

import (
	"context"
	"fmt"
	"strings"

	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials"
	"google.golang.org/grpc/credentials/insecure"
)

// A large batch's report is past gRPC's default of 4 MB.
const maxResponseBytes = 256 << 20

// Connect returns a connection that sends key with each call.
// url is grpc://host:port, or grpcs://host:port for TLS.
func Connect(url, key string, options ...grpc.DialOption) (*grpc.ClientConn, error) {
	var transport credentials.TransportCredentials
	scheme, target, _ := strings.Cut(url, "://")
	switch scheme {
	case "grpc":
		transport = insecure.NewCredentials()
	case "grpcs":
		transport = credentials.NewTLS(nil)
	default:
		return nil, fmt.Errorf("%q is not an address like grpc://127.0.0.1:50051", url)
	}
	usual := []grpc.DialOption{
		grpc.WithTransportCredentials(transport),
		grpc.WithPerRPCCredentials(bearer(key)),
		grpc.WithDefaultCallOptions(grpc.MaxCallRecvMsgSize(maxResponseBytes)),
	}
	return grpc.NewClient(target, append(usual, options...)...)
}

type bearer string

func (key bearer) GetRequestMetadata(context.Context, ...string) (map[string]string, error) {
	return map[string]string{"authorization": "Bearer " + string(key)}, nil
}

// RequireTransportSecurity is false because the address's scheme has already decided.
func (bearer) RequireTransportSecurity() bool { return false }
