# Stands in for the Hadoop and Spark installations that their guides begin with.
# $1 holds the properties that the guide adds to yarn-site.xml.
for user in hdfs yarn spark; do useradd --system $user; done
mkdir -p /etc/hadoop/conf /opt/spark/bin /opt/spark/sbin /opt/spark/conf /opt/spark/jars
for program in /usr/local/bin/hdfs /usr/local/bin/yarn /opt/spark/sbin/stop-master.sh; do
  ln -sf /bin/true $program
done

# It speaks the Master's protocol, on the Master's port, with the token that the guide names.
cat >/opt/spark/bin/spark-class <<'END'
#!/bin/sh
token=$(sed -n 's/^spark.zkfc.tokenFile *//p' /opt/spark/conf/spark-defaults.conf)
exec python3 /opt/zkfc/services/sdk/examples/ticker.py 7079 "$token"
END
chmod +x /opt/spark/bin/spark-class

site() {
  echo "<configuration>$1"
  while IFS='=' read -r name value; do
    echo "<property><name>$name</name><value>$value</value></property>"
  done
  echo '</configuration>'
}
site '' >/etc/hadoop/conf/core-site.xml <<END
ha.zookeeper.quorum=host-c:2183
hadoop.zk.address=host-c:2183
END
site '' >/etc/hadoop/conf/hdfs-site.xml <<END
dfs.nameservices=files
dfs.ha.namenodes.files=nn1,nn2
dfs.namenode.rpc-address.files.nn1=host-a:8020
dfs.namenode.rpc-address.files.nn2=host-b:8020
dfs.namenode.shared.edits.dir=qjournal://host-c:8485/files
dfs.ha.automatic-failover.enabled=true
dfs.ha.fencing.methods=shell(/bin/true)
END
site "$1" >/etc/hadoop/conf/yarn-site.xml <<END
yarn.resourcemanager.ha.enabled=true
yarn.resourcemanager.cluster-id=jobs
yarn.resourcemanager.ha.rm-ids=rm1,rm2
yarn.resourcemanager.hostname.rm1=host-a
yarn.resourcemanager.hostname.rm2=host-b
END
