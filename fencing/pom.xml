<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>org.zkfc</groupId>
    <artifactId>zkfc-parent</artifactId>
    <version>0.1.0</version>
  </parent>
  <artifactId>zkfc-fencing</artifactId>
  <description>Ways to stop an active that does not step down</description>

  <dependencies>
    <dependency>
      <groupId>org.zkfc</groupId>
      <artifactId>zkfc-health-monitor</artifactId>
    </dependency>
    <dependency>
      <groupId>org.apache.logging.log4j</groupId>
      <artifactId>log4j-api</artifactId>
    </dependency>
    <dependency>
      <groupId>net.jqwik</groupId>
      <artifactId>jqwik</artifactId>
      <scope>test</scope>
    </dependency>
  </dependencies>
</project>
