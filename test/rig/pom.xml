<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>org.zkfc</groupId>
    <artifactId>zkfc-parent</artifactId>
    <version>0.1.0</version>
    <relativePath>../../pom.xml</relativePath>
  </parent>
  <artifactId>zkfc-test-rig</artifactId>
  <description>What the tests of real processes and the benchmarks share, as a test-jar</description>

  <!-- What the rig needs is not in test scope, so that users of the test-jar inherit it. -->
  <dependencies>
    <dependency>
      <groupId>org.zkfc</groupId>
      <artifactId>zkfc</artifactId>
    </dependency>
    <dependency>
      <groupId>org.zkfc</groupId>
      <artifactId>zkfc-elector</artifactId>
      <type>test-jar</type>
    </dependency>
    <dependency>
      <groupId>org.zkfc</groupId>
      <artifactId>zkfc-http</artifactId>
    </dependency>
    <dependency>
      <groupId>org.zkfc</groupId>
      <artifactId>zkfc-sdk</artifactId>
    </dependency>
    <dependency>
      <groupId>org.xerial.snappy</groupId>
      <artifactId>snappy-java</artifactId>
    </dependency>
    <!-- The rig runs the assembled product, so this is only for the order of the build. -->
    <dependency>
      <groupId>org.zkfc</groupId>
      <artifactId>zkfc-packaging</artifactId>
      <version>${project.version}</version>
      <type>pom</type>
      <scope>test</scope>
      <exclusions>
        <exclusion>
          <groupId>*</groupId>
          <artifactId>*</artifactId>
        </exclusion>
      </exclusions>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-jar-plugin</artifactId>
        <executions>
          <execution>
            <id>rig</id>
            <goals>
              <goal>test-jar</goal>
            </goals>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>
</project>
