apiVersion: v1
kind: Service
metadata:
  labels:
    app.kubernetes.io/name: brolly-server
  name: brolly-server
spec:
  ports:
  - name: metrics
    port: 8443
    targetPort: metrics
  selector:
    app.kubernetes.io/name: brolly-server
