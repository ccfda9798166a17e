package patroni

import (
	"context"
	"crypto/tls"
	"time"

	"brolly.dev/brolly/operators/database/agentapi"
)

// API calls Patroni on an instance's address.
type API struct{ TLS *tls.Config }

// Switchover makes a replica the primary, and returns when it is. If to is empty, the pause is shorter: a replica that
// is not the named candidate sleeps two seconds before it follows.
func (a API) Switchover(ctx context.Context, address, from, to string) error {
	return a.post(ctx, address, "/switchover", map[string]string{"leader": from, "candidate": to})
}

// Reload has Patroni write PostgreSQL's configuration and reload it.
func (a API) Reload(ctx context.Context, address string) error {
	return a.post(ctx, address, "/reload", struct{}{})
}

// Restart restarts PostgreSQL, and returns when it is up.
func (a API) Restart(ctx context.Context, address string) error {
	return a.post(ctx, address, "/restart", struct{}{})
}

// Reinitialize makes a replica discard its data and copy the primary's. Patroni rejects that on the primary, and while
// there is none. Without force it also rejects it while it runs another action on the replica.
func (a API) Reinitialize(ctx context.Context, address string, force bool) error {
	return a.post(ctx, address, "/reinitialize", map[string]bool{"force": force})
}

func (a API) post(ctx context.Context, address, path string, body any) error {
	_, err := agentapi.Client{Address: address, TLS: a.TLS}.Post(ctx, time.Minute, agentapi.PatroniPort, path, body)
	return err
}
