// A practice turn, a score, a streamed simulation and a rich error.
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"os"

	"google.golang.org/genproto/googleapis/rpc/errdetails"
	"google.golang.org/grpc/status"

	"sparring.invalid/client"
	pb "sparring.invalid/client/gen/sparring/v1"
)

const scenario = "duplicate-charge"

func main() {
	conn, err := client.Connect(os.Getenv("SPARRING_URL"), os.Getenv("SPARRING_API_KEY"))
	if err != nil {
		log.Fatal("SPARRING_URL: ", err)
	}
	defer conn.Close()

	ctx := context.Background()
	practice := pb.NewPracticeServiceClient(conn)
	if err := practise(ctx, practice); err != nil {
		log.Fatal(err)
	}
	if err := simulate(ctx, pb.NewSimulationServiceClient(conn)); err != nil {
		log.Fatal(err)
	}
	readAnError(ctx, practice)
}

// The service keeps nothing, so every request carries the whole transcript.
func practise(ctx context.Context, practice pb.PracticeServiceClient) error {
	opening, err := practice.Turn(ctx, &pb.TurnRequest{ScenarioId: scenario})
	if err != nil {
		return err
	}
	transcript := []*pb.Entry{
		{Role: pb.Role_ROLE_CUSTOMER, Content: opening.Message},
		{Role: pb.Role_ROLE_AGENT, Content: "I am sorry. I have refunded the second charge."},
	}
	turn, err := practice.Turn(ctx, &pb.TurnRequest{ScenarioId: scenario, Transcript: transcript})
	if err != nil {
		return err
	}
	transcript = append(transcript, &pb.Entry{Role: pb.Role_ROLE_CUSTOMER, Content: turn.Message})
	fmt.Println("customer:", turn.Message)

	score, err := practice.Score(ctx, &pb.ScorePracticeRequest{ScenarioId: scenario, Transcript: transcript})
	if err != nil {
		return err
	}
	fmt.Printf("score: %.0f\n", score.OverallScore)
	return nil
}

func simulate(ctx context.Context, simulation pb.SimulationServiceClient) error {
	events, err := simulation.StreamSimulate(ctx, &pb.SimulateRequest{
		ScenarioIds: []string{scenario},
		Agent:       &pb.AgentSpec{Prompt: "You are a billing support agent."},
	})
	if err != nil {
		return err
	}
	for {
		event, err := events.Recv()
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		if result := event.GetResult(); result != nil {
			fmt.Printf("result: %s passed=%t\n", result.Id, result.Passed)
		} else if report := event.GetReport(); report != nil {
			fmt.Println("gate:", report.GetGate().GetReason())
		}
	}
}

func readAnError(ctx context.Context, practice pb.PracticeServiceClient) {
	noRole := []*pb.Entry{{Content: "Who says this?"}}
	_, err := practice.Turn(ctx, &pb.TurnRequest{ScenarioId: scenario, Transcript: noRole})
	for _, detail := range status.Convert(err).Details() {
		switch detail := detail.(type) {
		case *errdetails.ErrorInfo:
			fmt.Println("error:", detail.Reason)
		case *errdetails.BadRequest:
			for _, bad := range detail.FieldViolations {
				fmt.Printf("field: %s: %s\n", bad.Field, bad.Description)
			}
		}
	}
}
