// Package specs builds the objects of a Database. It is pure.
package specs

import (
	"fmt"
	"strconv"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	v1 "brolly.dev/brolly/api/v1"
	"brolly.dev/brolly/operators/database/agentapi"
)

// MaxInstanceCount is the CRD's limit on spec.instances.
const MaxInstanceCount = 9

// Suffixes of objects' names, after the Database's.
const (
	TLSSuffix      = "-tls"
	ReadOnlySuffix = "-ro"
)

// Values of v1.LabelComponent on the pods that are not instances.
const (
	RepositoryHostComponent = "database-backup"
	BootstrapComponent      = "database-build"
	VerificationComponent   = "database-verify"
	preflightComponent      = "database-trial"
	pruneComponent          = "database-prune"
)

// GetHost returns the DNS name of the Service that leads to the primary.
func GetHost(database *v1.Database) string { return database.Name + "." + database.Namespace + ".svc" }

// GetInstanceName returns the name of an instance's pod.
func GetInstanceName(database string, ordinal int) string {
	return fmt.Sprintf("%s-%d", database, ordinal)
}

// ParseOrdinal returns the ordinal of the instance with a name, and whether an instance can have that name.
func ParseOrdinal(database, name string) (int, bool) {
	for ordinal := range MaxInstanceCount {
		if GetInstanceName(database, ordinal) == name {
			return ordinal, true
		}
	}
	return 0, false
}

// getClaimTemplateName returns the name of a volume set's claim template: data, data2, and so on.
func getClaimTemplateName(set int) string {
	if set <= 1 {
		return "data"
	}
	return fmt.Sprint("data", set)
}

// GetClaimName returns the name that a StatefulSet gives an instance's claim in a volume set.
func GetClaimName(set int, instance string) string { return getClaimTemplateName(set) + "-" + instance }

// GetRepositoryClaimName returns the name of the claim that holds a database's backups, if they are in no bucket.
func GetRepositoryClaimName(database string) string { return "backup-" + database }

// GetInstanceSelector returns the labels of a database's instances, and of Patroni's Endpoints.
func GetInstanceSelector(database string) map[string]string {
	return map[string]string{v1.LabelDatabase: database, agentapi.LabelMember: "true"}
}

// GetMemberLabels is GetInstanceSelector, with the label of a volume set.
func GetMemberLabels(database string, set int) map[string]string {
	return labels.Merge(GetInstanceSelector(database), labels.Set{v1.LabelVolumes: formatVolumesLabel(database, set)})
}

// GetRepositoryHostSelector returns the labels of the repository host's pod.
func GetRepositoryHostSelector(database string) map[string]string {
	return map[string]string{v1.LabelDatabase: database, v1.LabelComponent: RepositoryHostComponent}
}

// GetReplacedSelector returns the selector of a volume set's claims, which matches them only while they are not in use.
func GetReplacedSelector(database string, set int) string {
	return v1.LabelVolumes + "=" + formatVolumesLabel(database, set) + v1.ReplacedSuffix
}

func formatVolumesLabel(database string, set int) string { return fmt.Sprintf("%s.%d", database, set) }

// GetSetNumber returns the number of the volume set that a claim, a pod or Patroni's Endpoints belong to, or 0.
func GetSetNumber(object metav1.Object) int {
	_, text, _ := strings.Cut(object.GetLabels()[v1.LabelVolumes], ".")
	number, _ := strconv.Atoi(text) // Anything else names no set.
	return number
}

// ListCertificateHosts returns the DNS names in the instances' certificate.
func ListCertificateHosts(database *v1.Database) []string {
	var hosts []string
	for _, suffix := range []string{"", ReadOnlySuffix, agentapi.RepositoryHostSuffix} {
		service := database.Name + suffix
		qualified := service + "." + database.Namespace
		hosts = append(hosts, service, qualified, qualified+".svc", qualified+".svc.cluster.local")
	}
	return append(hosts, "localhost") // For a port-forward.
}
