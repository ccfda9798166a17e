// Package repository configures pgBackRest's access to a repository, stores revision files there, and plans restores.
package repository

import (
	"errors"
	"os"

	"brolly.dev/brolly/internal/podenv"
	"brolly.dev/brolly/operators/database/agentapi"
	"brolly.dev/brolly/operators/database/backrest"
)

// ConfigFile is the pgBackRest configuration that the agent writes.
const ConfigFile = agentapi.RunDir + "/pgbackrest.conf"

// ServerOptions holds the options of pgBackRest's TLS server, which instances and the repository host both run.
var ServerOptions = backrest.Options{
	"tls-server-address": os.Getenv(agentapi.EnvIP), "tls-server-auth": "postgres=*",
	"tls-server-ca-file": agentapi.TLSDir + "/ca.crt", "tls-server-cert-file": agentapi.TLSDir + "/tls.crt",
	"tls-server-key-file": agentapi.TLSDir + "/tls.key",
}

// BuildPeerOptions returns the options that connect to pgBackRest's TLS server on host. role is pg1 or repo1.
func BuildPeerOptions(role, host, certificates string) backrest.Options {
	return backrest.Options{
		role + "-host": host, role + "-host-type": "tls", role + "-host-ca-file": certificates + "/ca.crt",
		role + "-host-cert-file": certificates + "/tls.crt", role + "-host-key-file": certificates + "/tls.key",
	}
}

func readPassphrase() string { return podenv.ReadValue(agentapi.EncryptionDir, "passphrase") }

// BuildStorageOptions returns the options that access a repository directly: in s3, or on the pod's volume if s3 is
// nil.
func BuildStorageOptions(s3 *agentapi.S3) (backrest.Options, error) {
	if s3 == nil {
		return backrest.Options{"repo1-path": agentapi.RepositoryDir + "/repository"}, nil
	}
	options := backrest.Options{
		"repo1-type": "s3", "repo1-path": s3.Path, "repo1-s3-bucket": s3.Bucket, "repo1-s3-region": s3.Region,
		"repo1-s3-endpoint": s3.Endpoint,
	}
	if s3.PathStyle {
		options["repo1-s3-uri-style"] = "path"
	}
	var secrets podenv.SecretReader
	switch {
	case podenv.FileExists(agentapi.KeysDir):
		options["repo1-s3-key"] = secrets.ReadRequired("s3.secretName", agentapi.KeysDir, "AWS_ACCESS_KEY_ID")
		options["repo1-s3-key-secret"] = secrets.ReadRequired("s3.secretName", agentapi.KeysDir, "AWS_SECRET_ACCESS_KEY")
		options["repo1-s3-token"] = podenv.ReadValue(agentapi.KeysDir, "AWS_SESSION_TOKEN")
	case os.Getenv("AWS_ROLE_ARN") == "" || os.Getenv("AWS_WEB_IDENTITY_TOKEN_FILE") == "":
		secrets.Err = errors.New("s3.serviceAccountName: the cluster gave the pod no AWS_ROLE_ARN and AWS_WEB_IDENTITY_TOKEN_FILE; tie the ServiceAccount to a role, and delete the pod")
	default:
		options["repo1-s3-key-type"] = "web-id"
	}
	if podenv.FileExists(agentapi.CADir) {
		secrets.ReadRequired("s3.caSecretName", agentapi.CADir, "ca.crt")
		options["repo1-storage-ca-file"] = agentapi.CADir + "/ca.crt"
	}
	if podenv.FileExists(agentapi.EncryptionDir) {
		options["repo1-cipher-type"] = "aes-256-cbc"
		options["repo1-cipher-pass"] = secrets.ReadRequired("s3.encryptionSecretName", agentapi.EncryptionDir, "passphrase")
	}
	return options, secrets.Err
}
