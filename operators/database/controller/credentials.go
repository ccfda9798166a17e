package controller

import (
	"cmp"
	"context"
	"crypto/rand"
	"strconv"
	"strings"
	"unicode/utf8"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	v1 "brolly.dev/brolly/api/v1"
	"brolly.dev/brolly/internal/digest"
	"brolly.dev/brolly/internal/kube"
	"brolly.dev/brolly/internal/status"
	"brolly.dev/brolly/operators/database/agentapi"
	"brolly.dev/brolly/operators/database/credentials"
	"brolly.dev/brolly/operators/database/specs"
)

// verifiedCredentials saves the next reconcile from reading the Secrets and hashing the password, while nothing has changed.
type verifiedCredentials struct {
	inputDigest string
	// verifier is the role's, if that is known to match the password.
	verifier string
}

// computeCredentialsDigest hashes all that the application's Secret depends on.
func computeCredentialsDigest(c cluster, secretVersion, sourceVersion string) string {
	return digest.Compute([]any{secretVersion, sourceVersion, c.Spec.PasswordSecret, c.Spec.TLS, c.identity.secretVersion})
}

// areCredentialsVerified reports whether the Secret and the role are unchanged since they were last seen to match.
func (r *databaseReconciler) areCredentialsVerified(ctx context.Context, c cluster) bool {
	sourceVersion := ""
	if c.Spec.PasswordSecret != nil {
		sourceVersion = r.getSecretVersion(ctx, c.Namespace, c.Spec.PasswordSecret.Name)
	}
	verified, _ := r.credentials.Get(c.UID)
	return verified.inputDigest == computeCredentialsDigest(c, r.getSecretVersion(ctx, c.Namespace, c.Name), sourceVersion) &&
		(c.primary == nil || (verified.verifier != "" && verified.verifier == ptr.Deref(c.primary.report.Verifier, "")))
}

// reconcileCredentials applies the application's Secret, and returns the password in it for the role to be given.
// The password is empty if the role is to stay as it is.
func (r *databaseReconciler) reconcileCredentials(ctx context.Context, c cluster) (password string, outcome status.Outcome, err error) {
	rotate := metav1.HasAnnotation(c.ObjectMeta, v1.RequestRotatePassword)
	if rotate && c.Spec.PasswordSecret == nil {
		if outcome, err = r.checkNoMigration(ctx, c, "rotating the password"); err != nil {
			return "", outcome, err
		}
		rotate = !outcome.IsSet()
	}
	if !rotate && r.areCredentialsVerified(ctx, c) {
		return "", outcome, nil
	}
	r.credentials.Remove(c.UID)
	var live corev1.Secret
	if _, err := r.findOwned(ctx, c.Database, c.Name, &live); err != nil {
		return "", outcome, err
	}
	password, sourceVersion, err := r.choosePassword(ctx, c, &live, rotate)
	if invalid, classified := status.ClassifyError(err); classified {
		return "", status.Worst(outcome, invalid), nil
	} else if err != nil {
		return "", outcome, err
	}
	secret := c.buildBinding(agentapi.Application, password).BuildSecret(c.Name, live.ResourceVersion)
	if err := r.ApplyRetained(ctx, c.Database, secret); err != nil {
		return "", outcome, err // The role gets only a password that is in the Secret.
	}
	r.credentials.Add(c.UID, verifiedCredentials{inputDigest: computeCredentialsDigest(c, secret.ResourceVersion, sourceVersion)})
	switch {
	case rotate && c.Spec.PasswordSecret != nil:
		err = r.refuseRequest(ctx, c.Database, v1.RequestRotatePassword, "the password is in your Secret "+c.Spec.PasswordSecret.Name+": change it there")
	case rotate && c.primary != nil:
		if _, _, err := r.reconcileExtraDatabases(ctx, c, true); err != nil {
			return password, outcome, err
		}
		r.RecordEvent(c.Database, "PasswordRotated", "the application has a new password")
		err = r.consumeRequest(ctx, c.Database, v1.RequestRotatePassword)
	}
	return password, outcome, err
}

// buildBinding returns the parameters of a connection to the database of a name, as its owner.
func (c cluster) buildBinding(name, password string) credentials.Binding {
	binding := credentials.Binding{
		Host: specs.GetHost(c.Database), Port: strconv.Itoa(agentapi.PostgresPort), Database: name,
		Username: name, Password: password, SSLMode: "verify-full", CA: c.identity.ca,
	}
	if c.Spec.TLS == v1.TLSOptional {
		binding.SSLMode = "prefer"
	}
	return binding
}

// choosePassword returns the user's password with the resource version of its Secret, or else a generated one.
func (r *databaseReconciler) choosePassword(ctx context.Context, c cluster, live *corev1.Secret, rotate bool) (password, sourceVersion string, err error) {
	source := ptr.Deref(c.Spec.PasswordSecret, v1.SecretKey{Name: c.Name, Key: v1.KeyPassword})
	password = string(live.Data[v1.KeyPassword])
	switch {
	case c.Spec.PasswordSecret != nil:
		var secret corev1.Secret
		if found, err := kube.Find(ctx, r.Live, c.Namespace, source.Name, &secret); !found {
			return "", "", cmp.Or(err, newMissingSecretOutcome("passwordSecret", source.Name).Err())
		}
		password, sourceVersion = string(secret.Data[source.Key]), secret.ResourceVersion
	case password == "" || (rotate && c.primary != nil):
		password = rand.Text()
	}
	if password == "" || strings.ContainsRune(password, 0) || !utf8.ValidString(password) {
		return "", "", status.Stalled("InvalidPassword", "key %q of Secret %s must hold a password, as text", source.Key, source.Name).Err()
	}
	return password, sourceVersion, nil
}

// reconcileProvisioning gives the primary the application's role, database and extensions. It reports whether the
// application can sign in. An empty password leaves the role's as it is.
func (r *databaseReconciler) reconcileProvisioning(ctx context.Context, c cluster, password string) (bool, status.Outcome, error) {
	if c.primary == nil {
		return c.provisioned, status.Outcome{}, nil
	}
	server, report := c.newServer(c.primary), *c.primary.report // Provision updates this copy.
	if err := server.Provision(ctx, &report, password); err != nil {
		return c.provisioned && (password == "" || report.HasPassword(password)), status.Outcome{}, err
	}
	if verified, ok := r.credentials.Get(c.UID); ok && password != "" {
		r.credentials.Add(c.UID, verifiedCredentials{verified.inputDigest, ptr.Deref(report.Verifier, "")})
	}
	if report.IsDatabaseDropped() {
		return c.provisioned, status.Stalled("DatabaseDropped",
			"the database %s has been dropped: %s; to start empty, have the superuser run CREATE DATABASE %[1]s OWNER %[1]s",
			agentapi.Application, getRestoreAdvice(c.Database, true)), nil
	}
	var outcome status.Outcome
	failure, err := server.CreateExtensions(ctx, agentapi.Application, c.Spec.Extensions)
	if failure != "" {
		outcome = status.Stalled("ExtensionFailed", "%s", failure)
	}
	return c.provisioned || password != "", outcome, err
}
