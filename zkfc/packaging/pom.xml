<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>org.zkfc</groupId>
    <artifactId>zkfc-parent</artifactId>
    <version>0.1.0</version>
    <relativePath>../../pom.xml</relativePath>
  </parent>
  <artifactId>zkfc-packaging</artifactId>
  <packaging>pom</packaging>
  <description>Assembles target/lib from its dependencies, and then the tarball and the Debian package</description>

  <properties>
    <lib>${zkfc.home}/target/lib</lib>
    <top>zkfc-${project.version}</top>
    <tar>${project.build.directory}/zkfc.tar</tar>
  </properties>

  <!-- What ships. A new kind of service goes here. -->
  <dependencies>
    <dependency>
      <groupId>org.zkfc</groupId>
      <artifactId>zkfc</artifactId>
    </dependency>
    <dependency>
      <groupId>org.zkfc</groupId>
      <artifactId>zkfc-http</artifactId>
    </dependency>
    <dependency>
      <groupId>org.zkfc</groupId>
      <artifactId>zkfc-redis</artifactId>
    </dependency>
    <dependency>
      <groupId>org.zkfc</groupId>
      <artifactId>zkfc-postgresql</artifactId>
    </dependency>
    <dependency>
      <groupId>org.zkfc</groupId>
      <artifactId>zkfc-script</artifactId>
    </dependency>
    <dependency>
      <groupId>org.zkfc</groupId>
      <artifactId>zkfc-hadoop</artifactId>
    </dependency>
    <dependency>
      <groupId>org.zkfc</groupId>
      <artifactId>zkfc-spark</artifactId>
    </dependency>
    <dependency>
      <groupId>org.zkfc</groupId>
      <artifactId>zkfc-demo</artifactId>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <!-- So that no jar of an earlier build ships. -->
      <plugin>
        <artifactId>maven-clean-plugin</artifactId>
        <executions>
          <execution>
            <id>start-afresh</id>
            <phase>prepare-package</phase>
            <goals>
              <goal>clean</goal>
            </goals>
            <configuration>
              <filesets>
                <fileset>
                  <directory>${zkfc.home}/target</directory>
                  <includes>
                    <include>lib/**</include>
                    <include>zkfc*.tar.gz</include>
                    <include>zkfc*.deb</include>
                  </includes>
                </fileset>
              </filesets>
            </configuration>
          </execution>
        </executions>
      </plugin>
      <plugin>
        <artifactId>maven-dependency-plugin</artifactId>
        <executions>
          <execution>
            <id>lib</id>
            <phase>package</phase>
            <goals>
              <goal>copy-dependencies</goal>
            </goals>
            <configuration>
              <includeScope>runtime</includeScope>
              <excludeClassifiers>osx-aarch_64,osx-x86_64,windows-x86_64</excludeClassifiers>
              <outputDirectory>${lib}</outputDirectory>
              <stripVersion>true</stripVersion>
            </configuration>
          </execution>
        </executions>
      </plugin>
      <plugin>
        <artifactId>maven-antrun-plugin</artifactId>
        <version>3.2.0</version>
        <executions>
          <execution>
            <id>tarball</id>
            <phase>package</phase>
            <goals>
              <goal>run</goal>
            </goals>
            <configuration>
              <target>
                <!-- What is not on every sidecar's class path. -->
                <move todir="${lib}/hadoop">
                  <fileset dir="${lib}" includes="zkfc-hadoop.jar hadoop-*.jar"/>
                </move>
                <move todir="${lib}/demo">
                  <fileset dir="${lib}" includes="zkfc-demo.jar zkfc-sdk.jar"/>
                </move>
                <move todir="${lib}/spark" file="${lib}/zkfc-spark.jar"/>

                <!-- A package has no sources to build or test. -->
                <copy file="${zkfc.home}/README.md" todir="${project.build.directory}" overwrite="true" encoding="UTF-8">
                  <filterchain>
                    <tokenfilter>
                      <filetokenizer/>
                      <replaceregex pattern="&lt;!-- checkout --&gt;.*&lt;!-- /checkout --&gt;\n\n" flags="s" replace=""/>
                    </tokenfilter>
                  </filterchain>
                </copy>
                <patternset id="shipped" includes="bin/** conf/** docs/** LICENSE CHANGELOG.md">
                  <!-- The examples that the manual links to. -->
                  <include name="services/sdk/examples/*.py"/>
                  <include name="services/demo/src/main/java/org/zkfc/demo/Archive.java"/>
                  <include name="services/demo/src/main/java/org/zkfc/demo/Notebook*.java"/>
                </patternset>
                <tar destfile="${tar}" longfile="gnu">
                  <tarfileset dir="${zkfc.home}" prefix="${top}" filemode="755">
                    <patternset refid="shipped"/>
                    <type type="file"/>
                    <executable/>
                  </tarfileset>
                  <tarfileset dir="${zkfc.home}" prefix="${top}">
                    <patternset refid="shipped"/>
                    <or>
                      <type type="dir"/>
                      <not>
                        <executable/>
                      </not>
                    </or>
                  </tarfileset>
                  <tarfileset dir="${zkfc.home}/target" prefix="${top}" includes="lib/**"/>
                  <tarfileset dir="${project.build.directory}" prefix="${top}" includes="README.md"/>
                </tar>
                <gzip src="${tar}" destfile="${zkfc.home}/target/${top}.tar.gz"/>
              </target>
            </configuration>
          </execution>
        </executions>
      </plugin>
      <plugin>
        <groupId>org.vafer</groupId>
        <artifactId>jdeb</artifactId>
        <version>1.15</version>
        <executions>
          <execution>
            <id>deb</id>
            <phase>package</phase>
            <goals>
              <goal>jdeb</goal>
            </goals>
            <configuration>
              <skipPOMs>false</skipPOMs>
              <attach>false</attach>
              <deb>${zkfc.home}/target/zkfc_${project.version}_all.deb</deb>
              <controlDir>${project.basedir}/debian</controlDir>
              <!-- Jars are compressed already: a second pass costs seconds and saves a tenth. -->
              <compression>none</compression>
              <dataSet>
                <data>
                  <type>archive</type>
                  <src>${tar}</src>
                  <mapper>
                    <type>perm</type>
                    <strip>1</strip>
                    <prefix>/usr/share/zkfc</prefix>
                    <user>root</user>
                    <group>root</group>
                  </mapper>
                </data>
                <data>
                  <type>file</type>
                  <src>${zkfc.home}/conf/zkfc.properties</src>
                  <dst>/etc/zkfc/zkfc.properties</dst>
                  <conffile>true</conffile>
                </data>
                <data>
                  <type>file</type>
                  <src>${zkfc.home}/conf/zkfc.default</src>
                  <dst>/etc/default/zkfc</dst>
                  <conffile>true</conffile>
                </data>
                <data>
                  <type>files</type>
                  <paths>
                    <path>${zkfc.home}/conf/zkfc.service</path>
                    <path>${zkfc.home}/conf/zkfc@.service</path>
                    <path>${zkfc.home}/conf/zkfc-zookeeper.service</path>
                  </paths>
                  <dst>/usr/lib/systemd/system</dst>
                </data>
                <data>
                  <type>file</type>
                  <src>${zkfc.home}/LICENSE</src>
                  <dst>/usr/share/doc/zkfc/copyright</dst>
                </data>
                <data>
                  <type>file</type>
                  <src>${zkfc.home}/conf/completion.bash</src>
                  <dst>/usr/share/bash-completion/completions/zkfc</dst>
                </data>
                <data>
                  <type>link</type>
                  <linkName>/usr/share/bash-completion/completions/haadmin</linkName>
                  <linkTarget>zkfc</linkTarget>
                </data>
                <data>
                  <type>link</type>
                  <linkName>/usr/bin/zkfc</linkName>
                  <linkTarget>../share/zkfc/bin/zkfc</linkTarget>
                </data>
                <data>
                  <type>link</type>
                  <linkName>/usr/bin/haadmin</linkName>
                  <linkTarget>../share/zkfc/bin/haadmin</linkTarget>
                </data>
              </dataSet>
            </configuration>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>
</project>
