// Package httpserver serves the agent's JSON API over mutual TLS.
package httpserver

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"os"
	"time"

	"brolly.dev/brolly/operators/database/agentapi"
)

// Handle registers a handler that takes and returns JSON.
func Handle[Request, Response any](routes *http.ServeMux, path string,
	handler func(context.Context, Request) (Response, error)) {
	routes.HandleFunc("POST "+path, func(w http.ResponseWriter, r *http.Request) {
		var request Request
		var result Response
		err := json.NewDecoder(http.MaxBytesReader(w, r.Body, agentapi.MaxMessageSize)).Decode(&request)
		if err == nil {
			result, err = handler(r.Context(), request)
		}
		if err != nil {
			http.Error(w, err.Error(), http.StatusInternalServerError)
			return
		}
		_ = json.NewEncoder(w).Encode(result) // The caller retries.
	})
}

// Serve serves routes to clients that have a certificate from the database's CA.
func Serve(routes *http.ServeMux) {
	server := &http.Server{
		Addr: fmt.Sprintf(":%d", agentapi.AgentPort), Handler: routes, ReadHeaderTimeout: 5 * time.Second,
		// A probe of the port is a failed handshake.
		ErrorLog: slog.NewLogLogger(slog.DiscardHandler, slog.LevelError),
		TLSConfig: &tls.Config{
			MinVersion:         tls.VersionTLS13,
			GetConfigForClient: func(*tls.ClientHelloInfo) (*tls.Config, error) { return LoadTLS(agentapi.TLSDir) },
		},
	}
	slog.Error("The agent stopped serving", "error", server.ListenAndServeTLS("", ""))
}

// LoadTLS returns a configuration for a client or a server, from the certificates in dir.
func LoadTLS(dir string) (*tls.Config, error) {
	certificate, certErr := tls.LoadX509KeyPair(dir+"/tls.crt", dir+"/tls.key")
	authority, caErr := os.ReadFile(dir + "/ca.crt")
	peers := x509.NewCertPool()
	peers.AppendCertsFromPEM(authority)
	return &tls.Config{
		MinVersion: tls.VersionTLS13, Certificates: []tls.Certificate{certificate}, RootCAs: peers, ClientCAs: peers,
		ClientAuth: tls.RequireAndVerifyClientCert,
	}, errors.Join(certErr, caErr)
}
