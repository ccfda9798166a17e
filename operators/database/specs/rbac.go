package specs

import (
	rbacv1 "k8s.io/api/rbac/v1"

	v1 "brolly.dev/brolly/api/v1"
	"brolly.dev/brolly/operators/database/patroni"
)

// BuildRole lets Patroni change its own pods and Endpoints, and nothing else.
func BuildRole(database string, instanceCount int) *rbacv1.Role {
	var podNames, endpointsNames []string
	for ordinal := range instanceCount {
		podNames = append(podNames, GetInstanceName(database, ordinal))
	}
	for _, suffix := range patroni.Suffixes {
		endpointsNames = append(endpointsNames, database+suffix)
	}
	core := []string{""}
	return &rbacv1.Role{Name: database, Rules: []rbacv1.PolicyRule{
		{APIGroups: core, Resources: []string{"pods", "endpoints"}, Verbs: []string{"list", "watch"}},
		{APIGroups: core, Resources: []string{"pods"}, Verbs: []string{"patch"}, ResourceNames: podNames},
		{APIGroups: core, Resources: []string{"endpoints"}, Verbs: []string{"get", "patch"}, ResourceNames: endpointsNames},
		// OpenShift requires this of whoever puts a pod's address in Endpoints.
		{APIGroups: core, Resources: []string{"endpoints/restricted"}, Verbs: []string{"create"}},
	}}
}

// BuildRoleBinding gives the instances' ServiceAccount the role of BuildRole.
func BuildRoleBinding(database *v1.Database) *rbacv1.RoleBinding {
	return &rbacv1.RoleBinding{
		Name:     database.Name,
		RoleRef:  rbacv1.RoleRef{APIGroup: rbacv1.GroupName, Kind: "Role", Name: database.Name},
		Subjects: []rbacv1.Subject{{Kind: rbacv1.ServiceAccountKind, Name: database.Name, Namespace: database.Namespace}},
	}
}
