package pki

import (
	"bytes"
	"testing"
	"time"
)

func TestRenewReplacesOnlyWhatIsDue(t *testing.T) {
	start, hosts := time.Now(), []string{"db", "db.shop.svc"}
	first, due, err := Renew(nil, hosts, start)
	if err != nil {
		t.Fatal(err)
	}
	withCorrupt := func(key string) Bundle {
		bundle := Bundle{CACert: first[CACert], CAKey: first[CAKey], Cert: first[Cert], Key: first[Key]}
		bundle[key] = []byte("damaged")
		return bundle
	}
	for name, test := range map[string]struct {
		old                   Bundle
		hosts                 []string
		at                    time.Time
		newCA, newCertificate bool
	}{
		"not yet due":        {first, hosts, due.Add(-time.Second), false, false},
		"due":                {first, hosts, due, false, true},
		"another name":       {first, hosts[:1], start, false, true},
		"a damaged key":      {withCorrupt(Key), hosts, start, false, true},
		"a damaged CA":       {withCorrupt(CAKey), hosts, start, true, true},
		"the CA's last year": {first, hosts, start.Add(caLifetime - year/2), true, true},
	} {
		next, renewAt, err := Renew(test.old, test.hosts, test.at)
		newCA, newCertificate := !bytes.Equal(next[CACert], first[CACert]), !bytes.Equal(next[Cert], first[Cert])
		if err != nil || newCA != test.newCA || newCertificate != test.newCertificate || !renewAt.After(test.at) {
			t.Errorf("%s: new CA %t, new certificate %t, again at %s, error %v", name, newCA, newCertificate, renewAt, err)
		}
	}
}
