package controller

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/base64"
	"encoding/hex"
	"maps"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	v1 "brolly.dev/brolly/api/v1"
	"brolly.dev/brolly/internal/generated"
	"brolly.dev/brolly/internal/generated/secretstore"
	"brolly.dev/brolly/internal/status"
	"brolly.dev/brolly/stack/compose"
	"brolly.dev/brolly/stack/observe"
	"brolly.dev/brolly/stack/volumebackup"
)

const reasonSecretLost = "GeneratedSecretLost"

// listGeneratedSecrets returns those of the spec, and of the revisions that run or are about to, by name.
func listGeneratedSecrets(s observe.Snapshot, desired *compose.Application) map[string]v1.GeneratedSecret {
	all := map[string]v1.GeneratedSecret{}
	for _, app := range append(s.ListApplications(), desired) {
		for _, secret := range app.Spec.GeneratedSecrets {
			all[secret.Name] = secret
		}
	}
	return all
}

// reconcileGeneratedSecrets generates each value that the data is known never to have been used with. The outcome is set
// until each value exists, and the data has a record of it.
func (r *stackReconciler) reconcileGeneratedSecrets(ctx context.Context, s observe.Snapshot, desired *compose.Application,
	builder volumebackup.Builder,
) (status.Outcome, error) {
	needed := listGeneratedSecrets(s, desired)
	if len(needed) == 0 {
		return status.Outcome{}, nil
	}
	secret, err := secretstore.ReadSecret(ctx, r.Client.Client, s.Stack.Namespace, s.Stack.Name)
	if err != nil {
		return status.Outcome{}, err
	}
	stored, wait, err := r.findStoredSecrets(ctx, s, desired, builder, secret)
	if stored == nil || err != nil {
		return wait, err
	}
	sourceValues, err := r.readSourceSecrets(ctx, s.Stack, stored)
	if err != nil {
		return status.Outcome{}, err
	}
	added, outcome := generated.Values{}, status.Outcome{}
	var lost []string
	for _, name := range slices.Sorted(maps.Keys(needed)) {
		isRecorded := slices.Contains(stored.Names, name)
		switch {
		case len(secret.Data[name]) > 0 && isRecorded:
			continue
		case len(secret.Data[name]) > 0:
		case !isRecorded:
			added[name] = generateValue(needed[name])
		case slices.Contains(stored.Lost, name) && len(sourceValues[name]) > 0:
			added[name] = sourceValues[name]
		case slices.Contains(stored.Lost, name):
			lost = append(lost, name)
		}
		outcome = status.Reconciling(v1.ReasonWaiting, "storing the generated secrets with the data").WithRequeueAfter(time.Second / 2)
	}
	if lost != nil {
		outcome = status.Stalled(reasonSecretLost,
			"the data was written with generated secrets that are in neither Secret %s nor a backup, so they are not generated again: "+
				"put the values of %s back in that Secret, or new ones if nothing depends on them", secret.Name, strings.Join(lost, ", "),
		).WithRequeueAfter(status.RecheckInterval)
	}
	return outcome, secretstore.AddValues(ctx, r.Client.Client, s.Stack.Name, secret, added)
}

// findStoredSecrets returns the data's record of the generated secrets, or else nil and what that waits for.
func (r *stackReconciler) findStoredSecrets(ctx context.Context, s observe.Snapshot, desired *compose.Application,
	builder volumebackup.Builder, secret *corev1.Secret,
) (*v1.StoredSecrets, status.Outcome, error) {
	switch {
	case desired.HasManagedDatabase():
		return ptr.Deref(s.Database, v1.Database{}).Status.GeneratedSecrets, status.Reconciling(v1.ReasonWaiting, "waiting for the database"), nil
	case *builder.Settings.Enabled && builder.Settings.S3 != nil:
		return r.reconcileSecretsInBucket(ctx, s, builder, secret)
	}
	// A claim would be lost with the Secret, so only the names are recorded.
	s.Volumes.Secrets = cmp.Or(s.Volumes.Secrets, &volumebackup.SecretsRecord{})
	recorded := generated.Values{}
	for _, name := range s.Volumes.Secrets.Status.Names {
		recorded[name] = nil
	}
	*s.Volumes.Secrets = volumebackup.SecretsRecord{Status: generated.PlanMerge(secret.Data, recorded, false).Status}
	return &s.Volumes.Secrets.Status, status.Outcome{}, r.saveVolumeState(ctx, s)
}

// readSourceSecrets returns the generated secrets of the Stack that a clone has started from, if its backups lack any.
func (r *stackReconciler) readSourceSecrets(ctx context.Context, stack *v1.Stack, stored *v1.StoredSecrets) (generated.Values, error) {
	bootstrap := findVolumeBootstrap(&stack.Spec)
	if bootstrap == nil || bootstrap.Stack == "" || len(stored.Lost) == 0 {
		return nil, nil
	}
	secret, err := secretstore.ReadSecret(ctx, r.Client.Client, stack.Namespace, bootstrap.Stack)
	return secret.Data, err
}

func generateValue(secret v1.GeneratedSecret) []byte {
	random := make([]byte, secret.Length)
	_, _ = rand.Read(random) // It never fails.
	if secret.Encoding == v1.EncodingBase64 {
		return base64.StdEncoding.AppendEncode(nil, random)
	}
	return hex.AppendEncode(nil, random)
}
