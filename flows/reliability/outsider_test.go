package reliability

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"

	awssdk "github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/credentials"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"

	"github.com/shiftwiz/shiftwiz/flows/internal/flowtest"
	"github.com/shiftwiz/shiftwiz/provision/sandbox"
)

const (
	controllersPath = "/apis/operator.openshift.io/v1/namespaces/openshift-ingress-operator/ingresscontrollers"
	armAudience     = "https://management.core.windows.net/"
	asJSON, asForm  = "application/json", "application/x-www-form-urlencoded"
)

// outsider calls the services as another user would, without any shiftwiz code.
type outsider struct{ *world }

func decoded[T any](text string) (value T) {
	flowtest.Must(0, json.Unmarshal([]byte(text), &value))
	return value
}

func (o outsider) exchange(method, address, contentType, body, authorization string) *httptest.ResponseRecorder {
	request, reply := httptest.NewRequestWithContext(o.Context(), method, address, strings.NewReader(body)), httptest.NewRecorder()
	request.Header.Set("Content-Type", contentType)
	request.Header.Set("Authorization", authorization)
	o.box.ServeHTTP(reply, request)
	return reply
}

func (o outsider) send(method, address, contentType, body, authorization string) string {
	o.Helper()
	reply := o.exchange(method, address, contentType, body, authorization)
	if reply.Code >= http.StatusBadRequest {
		o.Fatalf("%s %s: %s", method, address, reply.Body)
	}
	return reply.Body.String()
}

// ocmSignIn and azureSignIn return the address and the form of a token request.
func ocmSignIn() (string, url.Values) {
	form := url.Values{"grant_type": {"refresh_token"}, "client_id": {"cloud-services"}, "refresh_token": {sandbox.OCMToken}}
	return sandbox.OCMTokenURL, form
}

func azureSignIn(audience string) (string, url.Values) {
	login, _, _ := sandbox.AzureEndpoints("AzurePublicCloud")
	return login + "/" + sandbox.AzureTenantID + "/oauth2/v2.0/token", url.Values{"grant_type": {"client_credentials"},
		"client_id": {sandbox.AzureClientID}, "client_secret": {sandbox.AzureClientSecret}, "scope": {audience + "/.default"}}
}

func (o outsider) bearer(address string, form url.Values) string {
	return "Bearer " + flowtest.Field(o.send(http.MethodPost, address, asForm, form.Encode(), ""), "access_token")
}

// inOCM returns a function that calls OCM's API for the only cluster.
func (o outsider) inOCM() func(method, path, body string) string {
	token := o.bearer(ocmSignIn())
	cluster := sandbox.OCMURL + "/api/clusters_mgmt/v1/clusters/" + o.Resources("cluster")[0].ID
	return func(method, path, body string) string {
		o.Helper()
		return o.send(method, cluster+path, asJSON, body, token)
	}
}

func (o outsider) inARM(method, id, version, body string) string {
	o.Helper()
	_, arm, _ := sandbox.AzureEndpoints("AzurePublicCloud")
	return o.send(method, arm+id+"?api-version="+version, asJSON, body, o.bearer(azureSignIn(armAudience)))
}

// inCluster calls the API of the cluster named c. A body is applied as oc does with --server-side --force-conflicts.
func (o outsider) inCluster(method, path, body string) string {
	o.Helper()
	config := flowtest.Must(clientcmd.RESTConfigFromKubeConfig(flowtest.Must(o.box.Kubeconfig("c"))))
	tlsConfig := flowtest.Must(rest.TLSConfigFor(config))
	transport := &http.Transport{DialContext: o.network.Dial, TLSClientConfig: tlsConfig, DisableKeepAlives: true}
	if body != "" {
		path += "?fieldManager=oc&force=true"
	}
	request := flowtest.Must(http.NewRequestWithContext(o.Context(), method, config.Host+path, strings.NewReader(body)))
	request.Header.Set("Content-Type", "application/apply-patch+yaml")
	reply, err := flowtest.Must(rest.HTTPWrappersForConfig(config, transport)).RoundTrip(request)
	flowtest.Must(0, err)
	defer reply.Body.Close() //nolint:errcheck // It was only read.
	var text json.RawMessage
	if flowtest.Must(0, json.NewDecoder(reply.Body).Decode(&text)); reply.StatusCode >= http.StatusBadRequest {
		o.Fatalf("%s %s: %s", method, path, text)
	}
	return string(text)
}

func (o outsider) inAWS() awssdk.Config {
	return awssdk.Config{Region: "us-east-2", BaseEndpoint: new(sandbox.AWSEndpoint), HTTPClient: &http.Client{Transport: o.transport},
		Credentials: credentials.NewStaticCredentialsProvider(sandbox.AccessKeyID, sandbox.SecretAccessKey, "")}
}
