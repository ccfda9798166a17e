// Package credentials converts between Secrets and the parameters of a connection to a database. It is pure.
package credentials

import (
	"cmp"
	"errors"
	"fmt"
	"net"
	"net/url"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/validation"

	v1 "brolly.dev/brolly/api/v1"
)

// Binding holds the parameters of a connection to a database.
type Binding struct {
	Host, Port, Username, Password, Database, SSLMode string
	CA                                                []byte
	// Options are further parameters of the URI.
	Options url.Values
	// RootCertificate is the URI's sslrootcert, which only an import gets: most drivers take any value for a file.
	RootCertificate string
}

// BuildSecret returns the Secret that workloads are wired to.
func (b Binding) BuildSecret(name, resourceVersion string) *corev1.Secret {
	// uri must work anywhere, so it names no file and can ask for no more than encryption.
	portableMode, caPath := b.SSLMode, ""
	if len(b.CA) > 0 && strings.HasPrefix(b.SSLMode, "verify-") {
		portableMode, caPath = "require", v1.DatabaseCADir+"/"+v1.KeyCA
	}
	data := map[string][]byte{}
	for key, value := range map[string]string{
		v1.KeyType: "postgresql", v1.KeyProvider: "brolly",
		v1.KeyHost: b.Host, v1.KeyPort: b.Port, v1.KeyUsername: b.Username, v1.KeyPassword: b.Password, v1.KeyDatabase: b.Database,
		v1.KeySSLMode: b.SSLMode, v1.KeyCA: string(b.CA), v1.KeyURI: b.formatURI(portableMode, ""),
		v1.KeyWorkloadCA: caPath, v1.KeyWorkloadURI: b.formatURI(b.SSLMode, caPath),
	} {
		if value != "" {
			data[key] = []byte(value)
		}
	}
	return &corev1.Secret{Name: name, ResourceVersion: resourceVersion, Data: data}
}

func (b Binding) formatURI(sslmode, rootCert string) string {
	// All but letters and digits are escaped: parsers differ on which characters may be left unescaped.
	escape := func(text string) string { return strings.ReplaceAll(url.QueryEscape(text), "+", "%20") }
	uri := "postgresql://" + escape(b.Username) + ":" + escape(b.Password) + "@" + net.JoinHostPort(b.Host, b.Port) +
		"/" + escape(b.Database) + "?sslmode=" + sslmode
	if rootCert != "" {
		uri += "&sslrootcert=" + rootCert
	}
	if len(b.Options) > 0 {
		uri += "&" + strings.ReplaceAll(b.Options.Encode(), "+", "%20")
	}
	return uri
}

// ParseBinding reads a Secret that has a uri, separate keys, or both. Its errors quote no value.
func ParseBinding(data map[string][]byte) (Binding, error) {
	// A Secret made from a file, or with echo, ends in a newline.
	key := func(name string) string { return strings.TrimSpace(strings.TrimPrefix(string(data[name]), "\ufeff")) }
	address := &url.URL{}
	if key(v1.KeyURI) != "" {
		var err error
		if address, err = url.Parse(key(v1.KeyURI)); err != nil || (address.Scheme != "postgres" && address.Scheme != "postgresql") {
			return Binding{}, errors.New("uri is not of the form postgresql://user:password@host:port/database, with special characters in the password percent-encoded")
		}
	}
	password, _ := address.User.Password()
	options := address.Query()
	b := Binding{
		Host:     cmp.Or(key(v1.KeyHost), address.Hostname()),
		Port:     cmp.Or(key(v1.KeyPort), address.Port(), "5432"),
		Username: cmp.Or(key(v1.KeyUsername), address.User.Username()),
		Password: cmp.Or(strings.TrimRight(strings.TrimPrefix(string(data[v1.KeyPassword]), "\ufeff"), "\r\n"), password),
		Database: cmp.Or(key(v1.KeyDatabase), key("dbname"), strings.TrimPrefix(address.Path, "/")),
		SSLMode:  cmp.Or(key(v1.KeySSLMode), options.Get("sslmode")),
		CA:       data[v1.KeyCA],
		Options:  options,
	}
	b.RootCertificate = options.Get("sslrootcert")
	options.Del("sslmode")
	options.Del("sslrootcert")
	if len(b.CA) > 0 {
		b.SSLMode = cmp.Or(b.SSLMode, "verify-full")
	}
	b.SSLMode = cmp.Or(b.SSLMode, "require")

	for _, field := range [][2]string{{v1.KeyHost, b.Host}, {v1.KeyUsername, b.Username}, {v1.KeyPassword, b.Password}, {v1.KeyDatabase, b.Database}} {
		if field[1] == "" {
			return b, fmt.Errorf("it has no key %q, nor a uri that gives it", field[0])
		}
	}
	if net.ParseIP(b.Host) == nil && validation.IsDNS1123SubdomainWithUnderscore(strings.ToLower(strings.TrimSuffix(b.Host, "."))) != nil {
		return b, errors.New("host must be a name or an address, with no scheme or port")
	}
	if port, err := strconv.ParseUint(b.Port, 10, 16); err != nil || port == 0 {
		return b, errors.New("port must be a number from 1 to 65535")
	}
	if modes := []string{"disable", "allow", "prefer", "require", "verify-ca", "verify-full"}; !slices.Contains(modes, b.SSLMode) {
		return b, fmt.Errorf("sslmode must be one of %s", strings.Join(modes, ", "))
	}
	return b, nil
}
