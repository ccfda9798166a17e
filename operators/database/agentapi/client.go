package agentapi

import (
	"bytes"
	"context"
	"crypto/tls"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"strconv"
	"time"
)

// MaxMessageSize is above the size of any object in the Kubernetes API, and so of any revision file.
const MaxMessageSize = 4 << 20

// Client calls a pod of a database.
type Client struct {
	Address string
	TLS     *tls.Config
}

// GetUsage returns how full an instance's volume is.
func (c Client) GetUsage(ctx context.Context) (Usage, error) {
	return call[Usage](ctx, c, 3*time.Second, UsagePath, nil)
}

// GetReport returns a repository host's backup status.
func (c Client) GetReport(ctx context.Context) (Report, error) {
	return call[Report](ctx, c, 3*time.Second, ReportPath, nil)
}

// SendRequest sends a request to a repository host, which waits briefly for it to finish.
func (c Client) SendRequest(ctx context.Context, request Request) (Progress, error) {
	return call[Progress](ctx, c, 5*time.Second, RequestPath, request)
}

// GetProgress returns a bootstrap pod's progress.
func (c Client) GetProgress(ctx context.Context) (Progress, error) {
	return call[Progress](ctx, c, 3*time.Second, ProgressPath, nil)
}

func call[T any](ctx context.Context, c Client, timeout time.Duration, path string, payload any) (T, error) {
	var result T
	raw, err := c.Post(ctx, timeout, AgentPort, path, payload)
	if err == nil {
		err = json.Unmarshal(raw, &result)
	}
	return result, err
}

// Post sends JSON to one of the pod's ports.
func (c Client) Post(ctx context.Context, timeout time.Duration, port int, path string, payload any) ([]byte, error) {
	body, err := json.Marshal(payload)
	if err != nil {
		return nil, err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost,
		"https://"+net.JoinHostPort(c.Address, strconv.Itoa(port))+path, bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	client := http.Client{
		Timeout: timeout,
		Transport: &http.Transport{
			TLSClientConfig: c.TLS, DisableKeepAlives: true,
			DialContext: (&net.Dialer{Timeout: 3 * time.Second}).DialContext,
		},
		// The pod's image is the user's.
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}
	response, err := client.Do(request)
	if err != nil {
		return nil, err
	}
	defer func() { _ = response.Body.Close() }()
	// Patroni closes the connection without ending TLS, so a complete answer can end in an error.
	result, _ := io.ReadAll(io.LimitReader(response.Body, MaxMessageSize))
	if response.StatusCode != http.StatusOK && response.StatusCode != http.StatusAccepted {
		return nil, fmt.Errorf("%s answered %d: %.4096s", path, response.StatusCode, bytes.TrimSpace(result))
	}
	return result, nil
}
