// Package pki issues a database's certificates. Each database has its own certificate authority (CA).
package pki

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"maps"
	"slices"
	"time"
)

// Keys of the Secret. The instances mount all but CAKey.
const (
	CACert = "ca.crt"
	CAKey  = "ca.key"
	Cert   = "tls.crt"
	Key    = "tls.key"
)

const (
	// User is the role that a certificate authenticates as, for replication and for the operator.
	User = "postgres"

	// Replacing the CA would restart every client, so its lifetime is long. The instances' certificate is renewed
	// months before it expires, as nothing may depend on the operator running.
	caLifetime       = 30 * year
	instanceLifetime = year
	renewBefore      = instanceLifetime / 2
	year             = 365 * 24 * time.Hour
)

// Bundle is the contents of the Secret.
type Bundle map[string][]byte

// Renew returns a bundle that is valid for hosts, and the time at which to call it again. It keeps the parts of old
// that are still valid.
func Renew(old Bundle, hosts []string, now time.Time) (Bundle, time.Time, error) {
	bundle := Bundle{CACert: old[CACert], CAKey: old[CAKey], Cert: old[Cert], Key: old[Key]}
	authority, err := tls.X509KeyPair(bundle[CACert], bundle[CAKey])
	if err != nil || now.Add(instanceLifetime).After(authority.Leaf.NotAfter) {
		template := &x509.Certificate{
			Subject: pkix.Name{CommonName: "Brolly CA of " + hosts[0]}, NotAfter: now.Add(caLifetime),
			IsCA: true, BasicConstraintsValid: true, MaxPathLenZero: true, KeyUsage: x509.KeyUsageCertSign,
		}
		if authority, err = issueCertificate(template, nil, now, bundle, CACert, CAKey); err != nil {
			return nil, now, err
		}
	}
	instance, err := tls.X509KeyPair(bundle[Cert], bundle[Key])
	if err != nil || instance.Leaf.CheckSignatureFrom(authority.Leaf) != nil ||
		!slices.Equal(instance.Leaf.DNSNames, hosts) || !now.Before(instance.Leaf.NotAfter.Add(-renewBefore)) {
		template := newLeafTemplate(now.Add(instanceLifetime), x509.ExtKeyUsageServerAuth, x509.ExtKeyUsageClientAuth)
		template.DNSNames = hosts
		if instance, err = issueCertificate(template, &authority, now, bundle, Cert, Key); err != nil {
			return nil, now, err
		}
	}
	return bundle, instance.Leaf.NotAfter.Add(-renewBefore), nil
}

// Client returns the operator's TLS configuration for an instance. Its certificate is issued on each call, and never
// stored.
func (b Bundle) Client(host string, now time.Time) (*tls.Config, error) {
	authority, err := tls.X509KeyPair(b[CACert], b[CAKey])
	if err != nil {
		return nil, err
	}
	certificate, err := issueCertificate(newLeafTemplate(now.Add(24*time.Hour), x509.ExtKeyUsageClientAuth), &authority,
		now, maps.Clone(b), Cert, Key)
	certificate.Leaf = nil // It is large, and a client has no use for it.
	roots := x509.NewCertPool()
	roots.AppendCertsFromPEM(b[CACert])
	return &tls.Config{
		Certificates: []tls.Certificate{certificate}, RootCAs: roots, ServerName: host, MinVersion: tls.VersionTLS13,
		// PostgreSQL takes only the first. Go would offer keys for two others, and be asked to start again.
		CurvePreferences: []tls.CurveID{tls.CurveP256, tls.CurveP384, tls.CurveP521},
	}, err
}

func newLeafTemplate(notAfter time.Time, uses ...x509.ExtKeyUsage) *x509.Certificate {
	return &x509.Certificate{
		Subject: pkix.Name{CommonName: User}, NotAfter: notAfter, KeyUsage: x509.KeyUsageDigitalSignature,
		ExtKeyUsage: uses,
	}
}

// issueCertificate creates a key and a certificate, and stores both in into. If signer is nil, the certificate is
// self-signed.
func issueCertificate(template *x509.Certificate, signer *tls.Certificate, now time.Time, into Bundle, certName,
	keyName string) (tls.Certificate, error) {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return tls.Certificate{}, err
	}
	if signer == nil {
		signer = &tls.Certificate{Leaf: template, PrivateKey: key}
	}
	template.NotBefore = now.Add(-time.Hour) // This allows for clock skew.
	certificate, err := x509.CreateCertificate(rand.Reader, template, signer.Leaf, key.Public(), signer.PrivateKey)
	if err != nil {
		return tls.Certificate{}, err
	}
	private, err := x509.MarshalPKCS8PrivateKey(key)
	if err != nil {
		return tls.Certificate{}, err
	}
	into[certName] = pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certificate})
	into[keyName] = pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: private})
	return tls.X509KeyPair(into[certName], into[keyName])
}
