package controller

import (
	"bytes"
	"context"
	"crypto/tls"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/wait"

	v1 "brolly.dev/brolly/api/v1"
	"brolly.dev/brolly/internal/status"
	"brolly.dev/brolly/operators/database/pki"
	"brolly.dev/brolly/operators/database/specs"
)

// identity is the operator's TLS identity for a database's pods. Of the Secret, it holds only the CA certificate.
type identity struct {
	// secretVersion is the resource version of the Secret, and expiry when that must be read again at the latest.
	secretVersion string
	expiry        time.Time
	ca            []byte
	tls           *tls.Config
}

// findCachedIdentity returns nil if the Secret must be read.
func (c databaseClient) findCachedIdentity(ctx context.Context, database *v1.Database) *identity {
	cached, _ := c.identities.Get(database.UID)
	if cached == nil || !c.Clock.Now().Before(cached.expiry) ||
		cached.secretVersion != c.getSecretVersion(ctx, database.Namespace, database.Name+specs.TLSSuffix) {
		return nil
	}
	return cached
}

// reconcileCertificates creates and renews the certificate authority and the instances' certificate.
func (r *databaseReconciler) reconcileCertificates(ctx context.Context, database *v1.Database) (*identity, status.Outcome, error) {
	now := r.Clock.Now()
	if cached := r.findCachedIdentity(ctx, database); cached != nil {
		return cached, status.RequeueAfter(cached.expiry.Sub(now)), nil
	}
	var live corev1.Secret
	if _, err := r.findOwned(ctx, database, database.Name+specs.TLSSuffix, &live); err != nil {
		return nil, status.Outcome{}, err
	}
	bundle, renewal, err := pki.Renew(live.Data, specs.ListCertificateHosts(database), now)
	if err != nil {
		return nil, status.Outcome{}, err
	}
	config, err := bundle.Client(specs.GetHost(database), now)
	if err != nil {
		return nil, status.Outcome{}, err
	}
	lifetime := min(renewal.Sub(now), wait.Jitter(6*time.Hour, 1)) // The operator's own certificate lasts a day.
	result := &identity{expiry: now.Add(lifetime), ca: bundle[pki.CACert], tls: config}
	secret := &corev1.Secret{Name: database.Name + specs.TLSSuffix, ResourceVersion: live.ResourceVersion, Data: bundle}
	err = r.ApplyRetained(ctx, database, secret)
	if rejection, rejected := status.ClassifyError(err); rejected && bytes.Equal(live.Data[pki.CACert], bundle[pki.CACert]) {
		return result, rejection.WithRequeueAfter(lifetime), nil // The authority is the same, so the instances can still be reached.
	} else if err != nil {
		return nil, status.RequeueAfter(lifetime), err
	}
	result.secretVersion = secret.ResourceVersion
	r.identities.Add(database.UID, result)
	if live.UID != "" && !bytes.Equal(live.Data[pki.Cert], bundle[pki.Cert]) {
		r.RecordEvent(database, "CertificateRenewed", "the instances will load a new certificate, with no restart")
	}
	return result, status.RequeueAfter(lifetime), nil
}
