apiVersion: v1
kind: Service
metadata:
  labels:
    app.kubernetes.io/name: brolly-services
  name: brolly-services
spec:
  ports:
  - name: metrics
    port: 8443
    targetPort: metrics
  selector:
    app.kubernetes.io/name: brolly-services
