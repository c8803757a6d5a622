<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>org.zkfc</groupId>
    <artifactId>zkfc-parent</artifactId>
    <version>0.1.0</version>
    <relativePath>../../pom.xml</relativePath>
  </parent>
  <artifactId>zkfc-postgresql</artifactId>
  <description>PostgreSQL as a kind of service</description>

  <dependencies>
    <dependency>
      <groupId>org.zkfc</groupId>
      <artifactId>zkfc-health-monitor</artifactId>
    </dependency>
    <dependency>
      <groupId>org.zkfc</groupId>
      <artifactId>zkfc-fencing</artifactId>
    </dependency>
    <dependency>
      <groupId>org.postgresql</groupId>
      <artifactId>postgresql</artifactId>
    </dependency>
  </dependencies>
</project>
