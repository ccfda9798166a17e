server:
  metadata:
    name: server
  spec:
    ports:
    - name: main
      port: 80
      protocol: TCP
      targetPort: main
    - name: ssh
      port: 22
      protocol: TCP
      targetPort: ssh
    selector:
      brolly.dev/server: server
    type: ClusterIP
  status:
    loadBalancer: {}
worker: null
