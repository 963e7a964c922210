package main

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"os"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/reprise/reprise/backends/waa"
	"github.com/reprise/reprise/bundles"
	"github.com/reprise/reprise/internal/environ"
	"github.com/reprise/reprise/runner/screens"
)

func evalGuestCommand() *cobra.Command {
	var address, tokenFile string
	cmd := &cobra.Command{
		Use:   "guest",
		Short: "Serve this desktop to the waa backend",
		Long: "Serve this desktop to the waa backend, from inside a virtual machine. Whoever has the token can drive the\n" +
			"desktop and run programs. Nothing is encrypted, so listen only on a network between the host and its guest.",
		Example: `  reprise eval guest --listen :5000 --token-file C:\reprise\token`,
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			token, err := environ.Secret(waa.TokenVariable)
			if err != nil {
				return err
			}
			if tokenFile != "" {
				data, err := os.ReadFile(tokenFile)
				if err != nil {
					return err
				}
				token = strings.TrimSpace(strings.TrimPrefix(string(data), "\ufeff"))
			}
			return serveGuest(cmd, address, token)
		},
	}
	cmd.Flags().StringVar(&address, "listen", "127.0.0.1:5000", "the `ADDRESS` to listen on")
	cmd.Flags().
		StringVar(&tokenFile, "token-file", "", "a `FILE` that holds the token (default $"+waa.TokenVariable+")")
	return cmd
}

func serveGuest(cmd *cobra.Command, address, token string) error {
	backend, err := screens.Open(cmd.Context(), &bundles.Flow{})
	if err != nil {
		return err
	}
	defer backend.Close()
	handler, err := waa.NewServer(backend, token)
	if err != nil {
		return fmt.Errorf("%w; give --token-file or set %s", err, waa.TokenVariable)
	}
	listener, err := net.Listen("tcp", address)
	if err != nil {
		return err
	}
	say(cmd.ErrOrStderr(), "Serving this desktop at http://%s", listener.Addr())
	server := &http.Server{Handler: handler, ReadHeaderTimeout: 10 * time.Second}
	defer context.AfterFunc(cmd.Context(), func() { server.Close() })()
	if err := server.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
		return fault(err)
	}
	return nil
}
