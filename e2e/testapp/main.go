// Command testapp is a program that tests control by its arguments. They are steps, which run in order:
//
//	say TEXT, sleep DURATION, exit CODE, sql STATEMENT, get URL, listen DURATION, exit-on-term CODE, kill PROGRAM, serve
package main

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"log"
	"net/http"
	"os"
	"os/signal"
	"strconv"
	"syscall"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/prometheus/procfs"
)

func main() {
	log.SetOutput(os.Stdout) // A container's log does not preserve the order of lines between two streams.
	for args := os.Args[1:]; len(args) > 0; args = args[2:] {
		if args[0] == "serve" {
			log.Fatal(serve())
		}
		if err := runStep(context.Background(), args[0], args[1]); err != nil {
			log.Fatal(err)
		}
	}
}

func runStep(ctx context.Context, verb, argument string) error {
	switch verb {
	case "say":
		fmt.Println(argument)
		return nil
	case "sleep":
		duration, err := time.ParseDuration(argument)
		time.Sleep(duration)
		return err
	case "listen":
		go func() { log.Fatal(serve()) }()
		return runStep(ctx, "sleep", argument)
	case "exit-on-term":
		signals := make(chan os.Signal, 1)
		signal.Notify(signals, syscall.SIGTERM)
		<-signals
		return runStep(ctx, "exit", argument)
	case "kill":
		return killProgram(argument)
	case "exit":
		code, err := strconv.Atoi(argument)
		if err == nil {
			os.Exit(code)
		}
		return err
	case "sql":
		_, err := runQuery(ctx, os.Getenv("DATABASE_URL"), argument)
		return err
	case "get":
		response, err := http.Get(argument)
		if err == nil && response.StatusCode != http.StatusOK {
			return fmt.Errorf("%s: %s", argument, response.Status)
		} else if err == nil {
			return response.Body.Close()
		}
		return err
	}
	return fmt.Errorf("no step %q", verb)
}

// killProgram sends SIGKILL to the container's processes of a name.
func killProgram(name string) error {
	processes, err := procfs.AllProcs()
	for _, process := range processes {
		if command, _ := process.Comm(); command == name { // It may have exited.
			err = errors.Join(err, syscall.Kill(process.PID, syscall.SIGKILL))
		}
	}
	return err
}

// runQuery returns the first value of the last result, as text.
func runQuery(ctx context.Context, url, sql string) (string, error) {
	conn, err := pgx.Connect(ctx, url)
	if err != nil {
		return "", err
	}
	defer func() { _ = conn.Close(ctx) }()
	results, err := conn.PgConn().Exec(ctx, sql).ReadAll()
	if err != nil || len(results[len(results)-1].Rows) == 0 {
		return "", err
	}
	return string(results[len(results)-1].Rows[0][0]), nil
}

func serve() error {
	handle := func(path string, respond func(r *http.Request, argument string) (string, error)) {
		http.HandleFunc(path, func(w http.ResponseWriter, r *http.Request) {
			text, err := respond(r, r.FormValue("q"))
			if w.Header().Set("Content-Type", "text/plain"); err != nil {
				w.WriteHeader(http.StatusInternalServerError)
				text = err.Error()
			}
			_, _ = io.WriteString(w, text)
		})
	}
	handle("/", func(*http.Request, string) (string, error) { return os.Getenv("VERSION"), nil })
	handle("/env", func(_ *http.Request, name string) (string, error) { return os.Getenv(name), nil })
	handle("/uid", func(*http.Request, string) (string, error) { return strconv.Itoa(os.Getuid()), nil })
	handle("/read", func(_ *http.Request, path string) (string, error) {
		content, err := os.ReadFile(path)
		return string(content), err
	})
	handle("/touch", func(_ *http.Request, path string) (string, error) {
		return "", os.WriteFile(path, []byte("touched"), 0o600)
	})
	handle("/sql", func(r *http.Request, sql string) (string, error) {
		return runQuery(r.Context(), os.Getenv("DATABASE_URL"), sql)
	})
	handle("/sql-by-variables", func(r *http.Request, sql string) (string, error) { return runQuery(r.Context(), "", sql) })
	handle("/upload", func(r *http.Request, _ string) (string, error) { return upload(r.Context()) })
	handle("/uploads/check", func(r *http.Request, _ string) (string, error) { return checkUploads(r.Context()) })
	handle("/files/checksum", func(*http.Request, string) (string, error) { return describeFiles() })
	handle("/files/unusual", func(*http.Request, string) (string, error) { return "", writeUnusualFiles() })
	handle("/files/remove", func(_ *http.Request, name string) (string, error) { return "", removeFiles(name) })
	handle("/files/time", func(*http.Request, string) (string, error) { return waitForFileClock(), nil })
	handle("/files/fill", func(_ *http.Request, argument string) (string, error) {
		var count, size int
		_, err := fmt.Sscan(argument, &count, &size)
		return "", errors.Join(err, fillFiles(count, size))
	})
	handle("/burn", func(*http.Request, string) (string, error) {
		var sum [sha256.Size]byte
		for start := time.Now(); time.Since(start) < 10*time.Millisecond; {
			sum = sha256.Sum256(sum[:])
		}
		return "", nil
	})
	handle("/metrics", func(*http.Request, string) (string, error) { return "testapp_up 1\n", nil })
	go func() { log.Fatal((&http.Server{Addr: ":9090", ReadHeaderTimeout: 5 * time.Second}).ListenAndServe()) }()
	return (&http.Server{Addr: ":8080", ReadHeaderTimeout: 5 * time.Second}).ListenAndServe()
}
