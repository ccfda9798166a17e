package agent

import (
	"cmp"
	"encoding/pem"
	"errors"
	"fmt"
	"os"
	"path"

	"golang.org/x/crypto/x509roots/fallback/bundle"

	"brolly.dev/brolly/internal/podenv"
	"brolly.dev/brolly/stack/volumebackup/agentapi"
)

// repository is one restic repository, and the pod's access to it.
type repository struct {
	dirs directories
	// bucket is nil for a repository on a claim.
	bucket *agentapi.Bucket
	// env is restic's whole environment. That of the workload's image could redirect it, or make it run a program.
	env   map[string]string
	flags []string
}

func openRepository(dirs directories, bucket *agentapi.Bucket) (*repository, error) {
	r := &repository{dirs: dirs, bucket: bucket, env: map[string]string{
		"RESTIC_REPOSITORY": path.Join(dirs.repository, "restic"), "RESTIC_CACHE_DIR": path.Join(dirs.program, "cache"),
		"TMPDIR": dirs.program, "TZ": "UTC",
	}}
	var secrets podenv.SecretReader
	if podenv.FileExists(dirs.encryption) {
		r.env["RESTIC_PASSWORD"] = secrets.ReadRequired("s3.encryptionSecretName", dirs.encryption, "passphrase")
	} else {
		r.flags = append(r.flags, "--insecure-no-password")
	}
	if bucket == nil {
		return r, secrets.Err
	}

	lookup := "dns"
	if bucket.PathStyle {
		lookup = "path"
	}
	r.flags = append(r.flags, "--option=s3.region="+bucket.Region, "--option=s3.bucket-lookup="+lookup)
	r.env["RESTIC_REPOSITORY"] = "s3:https://" + path.Join(bucket.Host, bucket.Name, bucket.Path)
	if podenv.FileExists(dirs.keys) {
		r.env["AWS_ACCESS_KEY_ID"] = secrets.ReadRequired("s3.secretName", dirs.keys, "AWS_ACCESS_KEY_ID")
		r.env["AWS_SECRET_ACCESS_KEY"] = secrets.ReadRequired("s3.secretName", dirs.keys, "AWS_SECRET_ACCESS_KEY")
		r.env["AWS_SESSION_TOKEN"] = podenv.ReadValue(dirs.keys, "AWS_SESSION_TOKEN")
	} else {
		r.env["AWS_REGION"] = bucket.Region
		for _, name := range []string{"AWS_ROLE_ARN", "AWS_WEB_IDENTITY_TOKEN_FILE"} {
			if r.env[name] = os.Getenv(name); r.env[name] == "" { // restic would ask for the node's credentials.
				secrets.Err = cmp.Or(secrets.Err, fmt.Errorf("s3.serviceAccountName: the cluster gave the pod no %s; tie the ServiceAccount to a role", name))
			}
		}
	}
	authorities := encodePublicAuthorities()
	if podenv.FileExists(dirs.ca) {
		authorities = append(authorities, secrets.ReadRequired("s3.caSecretName", dirs.ca, "ca.crt")...)
	}
	r.env["SSL_CERT_FILE"], r.env["SSL_CERT_DIR"] = path.Join(dirs.program, "authorities.pem"), dirs.ca
	return r, errors.Join(secrets.Err, os.WriteFile(r.env["SSL_CERT_FILE"], authorities, 0o600))
}

// encodePublicAuthorities returns Mozilla's root certificates, as the workload's image may have none.
func encodePublicAuthorities() (encoded []byte) {
	for root := range bundle.Roots() {
		if root.Constraint == nil { // A PEM file cannot express a constraint.
			encoded = append(encoded, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: root.Certificate})...)
		}
	}
	return encoded
}
