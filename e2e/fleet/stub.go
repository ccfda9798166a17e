package main

import (
	"cmp"
	"context"
	"crypto/tls"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/jackc/pgx/v5/pgproto3"
	"github.com/jackc/pgx/v5/pgtype"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/types"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/config"
	metrics "sigs.k8s.io/controller-runtime/pkg/metrics/server"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	v1 "brolly.dev/brolly/api/v1"
	"brolly.dev/brolly/internal/digest"
	"brolly.dev/brolly/internal/kube"
	"brolly.dev/brolly/operators/database/agentapi"
	"brolly.dev/brolly/operators/database/archive"
	"brolly.dev/brolly/operators/database/patroni"
	"brolly.dev/brolly/operators/database/pki"
	"brolly.dev/brolly/operators/database/postgres"
)

// databaseStub simulates what runs in a database's pods, for every contender: Patroni with its PostgreSQL, and
// the repository host. It takes the lock once, and does not renew it. Every pod's address is this machine's.
type databaseStub struct {
	*controlPlane
	// members has the instances and Patroni's Endpoints in its cache.
	members   client.Client
	listeners []net.Listener
	stop      func()
	// These hold, by database, what its pods would.
	certificates, verifiers, databases, superuserSettings, revisionFiles sync.Map
	// state holds the Endpoints that Patroni must create itself.
	state []leafObject
	// unresponsive holds the names of the stacks whose databases take connections and never answer.
	unresponsive sync.Map
	startTime    time.Time
}

func newDatabaseStub(p *controlPlane) *databaseStub {
	s := &databaseStub{controlPlane: p, startTime: time.Now().Truncate(time.Second)}
	selector := mustValue(labels.Parse(agentapi.LabelMember))
	manager := mustValue(ctrl.NewManager(p.environment.Config, ctrl.Options{
		Scheme: kube.Scheme, Metrics: metrics.Options{BindAddress: "0"}, Controller: config.Controller{SkipNameValidation: new(true), MaxConcurrentReconciles: 16},
		Cache: cache.Options{DefaultLabelSelector: selector, DefaultTransform: cache.TransformStripManagedFields()},
	}))
	s.members = manager.GetClient()
	mustValue(manager.GetCache().GetInformer(p.ctx, &corev1.Endpoints{}))
	must(ctrl.NewControllerManagedBy(manager).For(&corev1.Pod{}).Complete(reconcile.AsReconciler(s.members, s)))
	go func() { _ = manager.Start(p.ctx) }()
	for _, port := range []int{agentapi.PostgresPort, agentapi.AgentPort} {
		s.listeners = append(s.listeners, mustValue(net.Listen("tcp", fmt.Sprint(":", port))))
	}
	go func() {
		for conn, err := s.listeners[0].Accept(); err == nil; conn, err = s.listeners[0].Accept() {
			go s.servePostgres(conn)
		}
	}()
	repoHost := &http.Server{Handler: http.HandlerFunc(s.serveRepoHost), ErrorLog: log.New(io.Discard, "", 0)}
	go func() { _ = repoHost.Serve(tls.NewListener(s.listeners[1], s.newTLSConfig())) }()
	s.stop = func() { _, _ = s.listeners[0].Close(), repoHost.Close() }
	return s
}

// Reconcile makes an instance that runs the primary, by the writes that Patroni would.
func (s *databaseStub) Reconcile(ctx context.Context, pod *corev1.Pod) (reconcile.Result, error) {
	if pod.Status.PodIP == "" || pod.Annotations["status"] != "" {
		return reconcile.Result{}, nil
	}
	patch := func(object client.Object, name, body string) error {
		object.SetNamespace(pod.Namespace)
		object.SetName(name)
		return s.Patch(ctx, object, client.RawPatch(types.MergePatchType, []byte(body)))
	}
	for _, l := range s.state {
		if err := client.IgnoreAlreadyExists(s.Create(ctx, l.instantiate(pod.Labels[v1.LabelStack], pod.Namespace, ""))); err != nil {
			return reconcile.Result{}, err
		}
	}
	name := pod.Labels[v1.LabelDatabase]
	if err := errors.Join(patch(&corev1.Endpoints{}, name+patroni.Config, `{"metadata": {"annotations": {"initialize": "7000000000000000001"}}}`),
		patch(&corev1.Endpoints{}, name, fmt.Sprintf(`{"metadata": {"annotations": {"leader": %q}}, "subsets": [{"addresses": [{"ip": %q}], "ports": [{"name": "postgres", "port": 5432}]}]}`, pod.Name, pod.Status.PodIP)),
	); err != nil {
		return reconcile.Result{}, err
	}
	return reconcile.Result{}, patch(&corev1.Pod{}, pod.Name, `{"metadata": {"labels": {"brolly.dev/role": "primary"}, "annotations": {"status": "{\"state\": \"running\", \"role\": \"primary\"}"}}}`)
}

func parseDatabaseKey(host string) client.ObjectKey {
	parts := strings.Split(host, ".")
	return client.ObjectKey{Name: parts[0], Namespace: parts[1]}
}

func (s *databaseStub) newTLSConfig() *tls.Config {
	return &tls.Config{ClientAuth: tls.RequireAnyClientCert, GetCertificate: func(hello *tls.ClientHelloInfo) (*tls.Certificate, error) {
		key := parseDatabaseKey(hello.ServerName)
		if _, unresponsive := s.unresponsive.Load(strings.TrimSuffix(key.Name, "-database")); unresponsive {
			_, err := io.Copy(io.Discard, hello.Conn)
			return nil, cmp.Or(err, io.EOF)
		}
		if known, ok := s.certificates.Load(key); ok {
			return known.(*tls.Certificate), nil
		}
		var secret corev1.Secret
		err := s.Get(s.ctx, client.ObjectKey{Namespace: key.Namespace, Name: key.Name + "-tls"}, &secret)
		certificate, keyErr := tls.X509KeyPair(secret.Data[pki.Cert], secret.Data[pki.Key])
		if err = errors.Join(err, keyErr); err == nil {
			s.certificates.Store(key, &certificate)
		}
		return &certificate, err
	}}
}

func (s *databaseStub) getDynamicConfig(key client.ObjectKey) patroni.Dynamic {
	stored := &corev1.Endpoints{}
	_ = s.members.Get(s.ctx, client.ObjectKey{Namespace: key.Namespace, Name: key.Name + patroni.Config}, stored) // The operator asks again.
	return patroni.State{patroni.Config: stored}.Dynamic()
}

// servePostgres answers the operator's probe, and records the role and the database that it makes.
func (s *databaseStub) servePostgres(plain net.Conn) {
	defer func() { _ = plain.Close() }()
	if _, err := pgproto3.NewBackend(plain, plain).ReceiveStartupMessage(); err != nil {
		return
	}
	_, _ = plain.Write([]byte("S"))
	conn := tls.Server(plain, s.newTLSConfig())
	session := pgproto3.NewBackend(conn, conn)
	if _, err := session.ReceiveStartupMessage(); err != nil {
		return
	}
	key := parseDatabaseKey(conn.ConnectionState().ServerName)
	respond := func(messages ...pgproto3.BackendMessage) {
		for _, message := range append(messages, &pgproto3.ReadyForQuery{TxStatus: 'I'}) {
			session.Send(message)
		}
		_ = session.Flush() // The next Receive fails too.
	}
	respond(&pgproto3.AuthenticationOk{})
	for message, err := session.Receive(); err == nil; message, err = session.Receive() {
		switch message := message.(type) {
		case *pgproto3.Query:
			if _, verifier, sets := strings.Cut(message.String, " PASSWORD "); sets {
				s.verifiers.Store(key, strings.Trim(verifier, "'"))
			} else if strings.HasPrefix(message.String, "CREATE DATABASE") {
				s.databases.Store(key, true)
			} else if strings.HasPrefix(message.String, "ALTER ROLE SESSION_USER") {
				s.superuserSettings.Store(key, true)
			}
			respond(&pgproto3.CommandComplete{})
		case *pgproto3.Sync:
			report := postgres.Report{Configuration: s.getDynamicConfig(key).Digest()}
			if verifier, set := s.verifiers.Load(key); set {
				report.Verifier = new(verifier.(string))
			}
			_, report.HasDatabase = s.databases.Load(key)
			if _, set := s.superuserSettings.Load(key); set {
				for name, value := range agentapi.GetSessionSettings(17) {
					report.SuperuserSettings = append(report.SuperuserSettings, name+"="+value)
				}
			}
			respond(&pgproto3.ParseComplete{}, &pgproto3.BindComplete{}, &pgproto3.RowDescription{Fields: []pgproto3.FieldDescription{{DataTypeOID: pgtype.JSONOID}}},
				&pgproto3.DataRow{Values: [][]byte{digest.Marshal(report)}}, &pgproto3.CommandComplete{})
		}
	}
}

// serveRepoHost has its first backup at once, and does all that it is asked.
func (s *databaseStub) serveRepoHost(w http.ResponseWriter, r *http.Request) {
	key := parseDatabaseKey(r.TLS.ServerName)
	var request agentapi.Request
	_ = json.NewDecoder(r.Body).Decode(&request) // Only /request has one.
	stored, _ := s.revisionFiles.Load(key)
	revisionFiles, _ := stored.([]string)
	if request.Kind == agentapi.StoreRevisionFile {
		s.revisionFiles.Store(key, append(slices.Clone(revisionFiles), request.ID))
	}
	_, _ = w.Write(digest.Marshal(map[string]any{
		"/volume": agentapi.Usage{Used: 1 << 26, Free: 1 << 34}, "/request": agentapi.Progress{Done: true, Time: time.Now()},
		"/report": agentapi.Report{
			Readable: true, Stanza: s.getDynamicConfig(key).PostgreSQL.Parameters[agentapi.StanzaSetting], RevisionFiles: revisionFiles,
			Last: &archive.Backup{Label: "first", Start: s.startTime, Stop: s.startTime}, Windows: []archive.Window{{From: s.startTime, Open: true}},
		},
	}[r.URL.Path]))
}
