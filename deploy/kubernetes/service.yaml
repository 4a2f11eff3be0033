apiVersion: v1
kind: Service
metadata:
  name: linecheck
spec:
  selector: {app: linecheck}
  ports:
    - {name: http, port: 80, targetPort: http}
