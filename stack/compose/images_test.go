package compose

import (
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
)

var testDigest = "sha256:" + strings.Repeat("ab", 32)

func TestOnlyADigestOfTheRequestedRepositoryIsPullable(t *testing.T) {
	for _, test := range []struct {
		image, imageID string
		isPullable     bool
	}{
		{"redis:8", "docker.io/library/redis@" + testDigest, true},
		{"redis", "docker-pullable://redis@" + testDigest, true},
		{"localhost:5000/shop/web:2", "localhost:5000/shop/web@" + testDigest, true},
		{"shop:dev", "docker.io/library/import-2027-01-09@" + testDigest, false},
		{"shop:dev", testDigest, false},
		{"shop:dev", "docker://" + testDigest, false},
		{"shop:dev", "", false},
	} {
		if actual := FindPullableDigest(test.image, test.imageID); (actual == testDigest) != test.isPullable || (actual == "") == test.isPullable {
			t.Errorf("%s with imageID %q: actual digest %q", test.image, test.imageID, actual)
		}
	}
}

func TestFloatingTagsAreThoseThatKubernetesPullsAgain(t *testing.T) {
	for image, expected := range map[Image]bool{
		{Reference: "shop"}:                                              true,
		{Reference: "localhost:5000/shop"}:                               true,
		{Reference: "shop:latest"}:                                       true,
		{Reference: "shop:2", PullPolicy: corev1.PullAlways}:             true,
		{Reference: "shop:2"}:                                            false,
		{Reference: "shop", PullPolicy: corev1.PullIfNotPresent}:         false,
		{Reference: "shop@" + testDigest, PullPolicy: corev1.PullAlways}: false,
	} {
		if image.IsFloating() != expected {
			t.Errorf("%+v: expected %v", image, expected)
		}
	}
}
