//go:build fleet

package fleet

import (
	"context"
	"fmt"
	"log/slog"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/minio/minio-go/v7"
	"github.com/minio/minio-go/v7/pkg/credentials"
	"go.temporal.io/api/enums/v1"
	"go.temporal.io/api/workflowservice/v1"
	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/log"

	"errand/internal/testkit/errandtest"
	"errand/internal/testkit/must"
)

const loopback = "127.0.0.1"

// daemon is a server's process. It is killed when the test ends.
type daemon struct {
	cmd    *exec.Cmd
	output errandtest.Output
	ended  chan struct{}
}

func startDaemon(t *testing.T, dir string, env []string, name string, args ...string) *daemon {
	t.Helper()
	d := &daemon{cmd: exec.Command(name, args...), ended: make(chan struct{})}
	d.cmd.Dir, d.cmd.Stdout, d.cmd.Stderr = dir, &d.output, &d.output
	d.cmd.Env = append(env, "HOME="+dir, "TMPDIR="+dir)
	if err := d.cmd.Start(); err != nil {
		t.Fatalf("%v; `make test-fleet` installs it", err)
	}
	go func() {
		defer close(d.ended)
		_ = d.cmd.Wait()
	}()
	t.Cleanup(d.kill)
	return d
}

func (d *daemon) kill() {
	_ = d.cmd.Process.Kill()
	<-d.ended
}

// await waits until the server answers, and then checks that it listens on loopback only.
func (d *daemon) await(t *testing.T, ask func(context.Context) error) {
	t.Helper()
	errandtest.Await(t, d.cmd.Path+" to answer", func() bool {
		select {
		case <-d.ended:
			t.Fatalf("%s ended:\n%s", d.cmd.Path, d.output.String())
		case <-time.After(200 * time.Millisecond):
		}
		ctx, cancel := context.WithTimeout(t.Context(), 20*time.Second)
		defer cancel()
		return ask(ctx) == nil
	})
	sockets := map[string]bool{}
	files, _ := filepath.Glob(fmt.Sprintf("/proc/%d/fd/*", d.cmd.Process.Pid)) // There are none without /proc.
	for _, file := range files {
		target, _ := os.Readlink(file)
		sockets[target] = true
	}
	for _, table := range []string{"/proc/net/tcp", "/proc/net/tcp6"} {
		data, _ := os.ReadFile(table)
		for line := range strings.Lines(string(data)) {
			const listening, local = "0A", "0100007F:"
			if f := strings.Fields(line); f[3] == listening && sockets["socket:["+f[9]+"]"] && !strings.HasPrefix(f[1], local) {
				t.Fatalf("%s listens beyond loopback, on %s", d.cmd.Path, f[1])
			}
		}
	}
}

// temporalServer is a development server that keeps its state in a file.
type temporalServer struct {
	*daemon
	client.Client
	address, dir string
	args         []string
}

// starting lets one server start at a time: each picks its inner ports by itself.
var starting sync.Mutex

func startTemporal(t *testing.T) *temporalServer {
	t.Helper()
	port := errandtest.FreePort(t)
	s := &temporalServer{address: loopback + ":" + port, dir: t.TempDir()}
	s.args = []string{
		"server", "start-dev", "--headless", "--ip", loopback, "--port", port, "--http-port", errandtest.FreePort(t), "--metrics-port", errandtest.FreePort(t),
		"--db-filename", "temporal.db", "--sqlite-pragma", "journal_mode=WAL", "--sqlite-pragma", "synchronous=OFF",
		// Far below the default, so that a history which only grew would fail the large study.
		"--dynamic-config-value", "limit.historyCount.error=3500",
	}
	var err error
	if s.Client, err = client.NewLazyClient(client.Options{HostPort: s.address, Logger: log.NewStructuredLogger(slog.New(slog.DiscardHandler))}); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(s.Close)
	s.start(t)
	return s
}

func (s *temporalServer) start(t *testing.T) {
	t.Helper()
	starting.Lock()
	defer starting.Unlock()
	s.daemon = startDaemon(t, s.dir, nil, "temporal", s.args...)
	s.await(t, func(ctx context.Context) error {
		_, err := s.DescribeTaskQueue(ctx, "any", enums.TASK_QUEUE_TYPE_ACTIVITY)
		return err
	})
}

func (s *temporalServer) pollers(t *testing.T, queue string) int {
	t.Helper()
	described, err := s.DescribeTaskQueue(t.Context(), queue, enums.TASK_QUEUE_TYPE_ACTIVITY)
	must.OK(t, err)
	return len(described.Pollers)
}

// histories returns the bytes of every history of the workflows that match a query.
func (s *temporalServer) histories(t *testing.T, query string) (all [][]byte) {
	t.Helper()
	request := &workflowservice.ListWorkflowExecutionsRequest{Query: query}
	for more := true; more; more = len(request.NextPageToken) > 0 {
		page, err := s.ListWorkflow(t.Context(), request)
		must.OK(t, err)
		for _, e := range page.Executions {
			var history []byte
			events := s.GetWorkflowHistory(t.Context(), e.Execution.WorkflowId, e.Execution.RunId, false, enums.HISTORY_EVENT_FILTER_TYPE_ALL_EVENT)
			for events.HasNext() {
				event, err := events.Next()
				must.OK(t, err)
				data, err := event.Marshal()
				must.OK(t, err)
				history = append(history, data...)
			}
			all = append(all, history)
		}
		request.NextPageToken = page.NextPageToken
	}
	return all
}

const s3Key, s3Secret, bucket = "errand-test", "s3-secret-7d1e40c2", "studies"

// startS3 starts SeaweedFS with one bucket, and returns the variables that lead to it.
func startS3(t *testing.T) map[string]string {
	t.Helper()
	dir, port := t.TempDir(), errandtest.FreePort(t)
	args := []string{
		"server", "-dir=.", "-ip=" + loopback, "-ip.bind=" + loopback, "-master.telemetry=false", "-master.raftHashicorp=false",
		"-master.volumeSizeLimitMB=64", "-volume.max=32", "-volume.minFreeSpace=1MiB",
		"-s3", "-s3.port=" + port, "-s3.port.iceberg=0", "-s3.localSocket=s3.sock", "-filer.localSocket=filer.sock",
	}
	for _, name := range []string{"master.port", "master.port.grpc", "volume.port", "volume.port.grpc", "filer.port", "filer.port.grpc", "s3.port.grpc"} {
		args = append(args, "-"+name+"="+errandtest.FreePort(t))
	}
	weed := startDaemon(t, dir, []string{"AWS_ACCESS_KEY_ID=" + s3Key, "AWS_SECRET_ACCESS_KEY=" + s3Secret}, "weed", args...)
	s3, err := minio.New(loopback+":"+port, &minio.Options{Creds: credentials.NewStaticV4(s3Key, s3Secret, ""), MaxRetries: 1})
	must.OK(t, err)
	weed.await(t, func(ctx context.Context) error {
		_ = s3.MakeBucket(ctx, bucket, minio.MakeBucketOptions{}) // It may be there from the last try.
		_, err := s3.PutObject(ctx, bucket, "ready", strings.NewReader("yes"), 3, minio.PutObjectOptions{})
		return err
	})
	return map[string]string{"AWS_ENDPOINT_URL_S3": "http://" + loopback + ":" + port, "AWS_ACCESS_KEY_ID": s3Key, "AWS_SECRET_ACCESS_KEY": s3Secret}
}
